noinst_LIBRARIES += tools/common/libcommon.a
tools_common_libcommon_a_SOURCES = \
	tools/common/command.c tools/common/command.h \
	tools/common/progress.c tools/common/progress.h \
	tools/common/reading.c tools/common/reading.h \
	tools/common/warnings.c tools/common/warnings.h

# Each layer comes before those that it uses. A program takes only what it needs of them.
READER_LIBS = lib/html/libhtml.a \
	lib/export/libexport.a lib/report/libreport.a lib/paje/libjrpaje.a \
	lib/explain/libexplain.a lib/path/libpath.a lib/gains/libgains.a \
	lib/analysis/libanalysis.a \
	lib/table/libtable.a lib/merge/libmerge.a \
	lib/timeline/libtimeline.a lib/replay/libreplay.a lib/filter/libfilter.a \
	lib/trace/libtrace.a lib/stages/libstages.a \
	lib/model/libmodel.a lib/output/liboutput.a lib/format/libformat.a lib/base/libbase.a \
	$(DEFLATE_LIBS) $(ZLIB_LIBS)
TOOL_LIBS = tools/common/libcommon.a $(READER_LIBS) $(POPT_LIBS)

bin_PROGRAMS += jrastro-record jrastro-merge jrastro2paje jrastro-stat jrastro-dump \
	jrastro-explain jrastro-export jrastro-check

jrastro_merge_SOURCES = tools/jrastro-merge.c
jrastro_merge_LDADD = $(TOOL_LIBS)
jrastro2paje_SOURCES = tools/jrastro2paje.c
jrastro2paje_LDADD = $(TOOL_LIBS)
jrastro_stat_SOURCES = tools/jrastro-stat.c
jrastro_stat_LDADD = $(TOOL_LIBS)
jrastro_explain_SOURCES = tools/jrastro-explain.c
jrastro_explain_LDADD = $(TOOL_LIBS)
jrastro_dump_SOURCES = tools/jrastro-dump.c
jrastro_dump_LDADD = $(TOOL_LIBS)
jrastro_export_SOURCES = tools/jrastro-export.c
jrastro_export_LDADD = $(TOOL_LIBS)

jrastro_record_SOURCES = \
	tools/jrastro-record.c \
	tools/record/attach.c tools/record/attach.h \
	tools/record/closing.c tools/record/closing.h \
	tools/record/finish.c tools/record/finish.h \
	tools/record/flags.c tools/record/flags.h \
	tools/record/forward.c tools/record/forward.h \
	tools/record/jvms.c tools/record/jvms.h \
	tools/record/launch.c tools/record/launch.h \
	tools/record/merging.c tools/record/merging.h \
	tools/record/session.c tools/record/session.h \
	tools/record/snapshots.c tools/record/snapshots.h \
	tools/record/tiny.c tools/record/tiny.h
jrastro_record_LDADD = lib/attach/libattach.a src/agent/liboptions.a $(TOOL_LIBS)

# libpaje is C++ and under the GPL, so only this command links it.
jrastro_check_SOURCES = tools/jrastro-check.c \
	tools/check/libpaje.cc tools/check/libpaje.h \
	tools/check/paje.c tools/check/paje.h
jrastro_check_CPPFLAGS = $(AM_CPPFLAGS) $(PAJE_CFLAGS)
jrastro_check_LDADD = $(TOOL_LIBS) $(PAJE_LIBS)
