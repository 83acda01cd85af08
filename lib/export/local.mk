noinst_LIBRARIES += lib/export/libexport.a
lib_export_libexport_a_SOURCES = \
	lib/export/csv.c \
	lib/export/dump.c \
	lib/export/export.h \
	lib/export/folded.c \
	lib/export/jfr/chunk.c lib/export/jfr/chunk.h \
	lib/export/jfr/events.c \
	lib/export/jfr/types.c lib/export/jfr/types.h \
	lib/export/otlp/requests.c \
	lib/export/otlp/spans.c lib/export/otlp/spans.h \
	lib/export/printer.c lib/export/printer.h \
	lib/export/perfetto.c
