noinst_LIBRARIES += lib/path/libpath.a
lib_path_libpath_a_SOURCES = \
	lib/path/causes.c lib/path/causes.h \
	lib/path/deed.c lib/path/deed.h \
	lib/path/follow.c lib/path/follow.h \
	lib/path/history.c lib/path/history.h \
	lib/path/path.c lib/path/path.h \
	lib/path/sentence.c lib/path/sentence.h \
	lib/path/step.h \
	lib/path/subjects.c lib/path/subjects.h \
	lib/path/visits.c lib/path/visits.h
