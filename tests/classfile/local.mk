check_PROGRAMS += tests/classfile/test_live tests/classfile/test_rewrite tests/classfile/rewrite_files

tests_classfile_test_rewrite_SOURCES = tests/classfile/test_rewrite.c $(UNIT_MAIN)
tests_classfile_test_rewrite_LDADD = src/classfile/libclassfile.a lib/base/libbase.a $(CHECK_LIBS)

tests_classfile_rewrite_files_SOURCES = tests/classfile/rewrite_files.c tests/classfile/plans.h
tests_classfile_rewrite_files_LDADD = src/classfile/libclassfile.a lib/base/libbase.a

tests_classfile_test_live_SOURCES = tests/classfile/test_live.c $(UNIT_MAIN)
tests_classfile_test_live_LDADD = src/classfile/libclassfile.a lib/base/libbase.a $(CHECK_LIBS)
