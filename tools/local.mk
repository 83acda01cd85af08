noinst_LIBRARIES += tools/common/libcommon.a
tools_common_libcommon_a_SOURCES = \
	tools/common/command.c tools/common/command.h \
	tools/common/progress.c tools/common/progress.h \
	tools/common/reading.c tools/common/reading.h

# What a sink needs, each layer before those that it uses.
READER_LIBS = lib/merge/libmerge.a lib/replay/libreplay.a lib/trace/libtrace.a \
	lib/output/liboutput.a lib/format/libformat.a lib/base/libbase.a \
	$(DEFLATE_LIBS) $(ZLIB_LIBS)
TOOL_LIBS = tools/common/libcommon.a $(READER_LIBS) $(POPT_LIBS)

bin_PROGRAMS += jrastro-merge
jrastro_merge_SOURCES = tools/jrastro-merge.c
jrastro_merge_LDADD = $(TOOL_LIBS)
