noinst_LIBRARIES += lib/merge/libmerge.a
lib_merge_libmerge_a_SOURCES = \
	lib/merge/contents.c lib/merge/contents.h \
	lib/merge/encode.c lib/merge/encode.h \
	lib/merge/file.c lib/merge/file.h \
	lib/merge/huffman.c lib/merge/huffman.h \
	lib/merge/merge.c lib/merge/merge.h \
	lib/merge/redact.c lib/merge/redact.h
