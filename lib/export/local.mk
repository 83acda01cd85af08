noinst_LIBRARIES += lib/export/libexport.a
lib_export_libexport_a_SOURCES = \
	lib/export/csv.c \
	lib/export/dump.c \
	lib/export/export.h \
	lib/export/folded.c \
	lib/export/pen.c lib/export/pen.h \
	lib/export/perfetto.c

EXPORT_LIBS = lib/export/libexport.a lib/timeline/libtimeline.a $(TOOL_LIBS)

bin_PROGRAMS += jrastro-dump jrastro-export
jrastro_dump_SOURCES = tools/jrastro-dump.c
jrastro_dump_LDADD = $(EXPORT_LIBS)
jrastro_export_SOURCES = tools/jrastro-export.c
jrastro_export_LDADD = $(EXPORT_LIBS)
