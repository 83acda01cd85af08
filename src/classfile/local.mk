noinst_LIBRARIES += src/classfile/libclassfile.a
src_classfile_libclassfile_a_SOURCES = \
	src/classfile/annotations.c src/classfile/annotations.h \
	src/classfile/body.c src/classfile/body.h \
	src/classfile/bytes.c src/classfile/bytes.h \
	src/classfile/code.c src/classfile/code.h \
	src/classfile/descriptor.c src/classfile/descriptor.h \
	src/classfile/editor.c src/classfile/editor.h \
	src/classfile/flow.c src/classfile/flow.h \
	src/classfile/frames.c src/classfile/frames.h \
	src/classfile/hooks.c src/classfile/hooks.h \
	src/classfile/leaf.c src/classfile/leaf.h \
	src/classfile/live.c src/classfile/live.h \
	src/classfile/method.c src/classfile/method.h \
	src/classfile/opcodes.c src/classfile/opcodes.h \
	src/classfile/outline.c src/classfile/outline.h \
	src/classfile/plan.h \
	src/classfile/pool.c src/classfile/pool.h \
	src/classfile/probes.c src/classfile/probes.h \
	src/classfile/rewrite.c src/classfile/rewrite.h \
	src/classfile/tables.c src/classfile/tables.h
