noinst_LIBRARIES += lib/format/libformat.a
lib_format_libformat_a_SOURCES = \
	lib/format/attach.h \
	lib/format/blocks.c lib/format/blocks.h \
	lib/format/event.c lib/format/event.h \
	lib/format/events.h \
	lib/format/limits.h \
	lib/format/merged.h \
	lib/format/raw.h \
	lib/format/record.c lib/format/record.h \
	lib/format/snapshot.c lib/format/snapshot.h \
	lib/format/values.h \
	lib/format/varint.h
