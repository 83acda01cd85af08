noinst_LIBRARIES += lib/trace/libtrace.a
lib_trace_libtrace_a_SOURCES = \
	lib/trace/clocks/drift.c \
	lib/trace/clocks/estimate.c lib/trace/clocks/estimate.h \
	lib/trace/clocks/hosts.c lib/trace/clocks/hosts.h \
	lib/trace/clocks/links.c lib/trace/clocks/links.h \
	lib/trace/clocks/sync.c lib/trace/clocks/sync.h \
	lib/trace/collect.c lib/trace/collect.h \
	lib/trace/inputs.c lib/trace/inputs.h \
	lib/trace/legacy/files.c lib/trace/legacy/files.h \
	lib/trace/legacy/names.c lib/trace/legacy/names.h \
	lib/trace/legacy/records.c lib/trace/legacy/records.h \
	lib/trace/legacy/transcode.c lib/trace/legacy/transcode.h \
	lib/trace/merged/decode.h \
	lib/trace/merged/decode_catalogue.c \
	lib/trace/merged/decode_slice.c \
	lib/trace/merged/sections.c lib/trace/merged/sections.h \
	lib/trace/merged/source.c lib/trace/merged/source.h \
	lib/trace/messages/mailbox.c lib/trace/messages/mailbox.h \
	lib/trace/raw/align.c lib/trace/raw/align.h \
	lib/trace/raw/clock.c lib/trace/raw/clock.h \
	lib/trace/raw/cursor.c lib/trace/raw/cursor.h \
	lib/trace/raw/definitions.c \
	lib/trace/raw/file.c lib/trace/raw/file.h \
	lib/trace/raw/importer.c lib/trace/raw/importer.h \
	lib/trace/raw/recording.c lib/trace/raw/recording.h \
	lib/trace/raw/slicer.c lib/trace/raw/slicer.h \
	lib/trace/raw/status.c lib/trace/raw/status.h \
	lib/trace/raw/writer.c lib/trace/raw/writer.h \
	lib/trace/resolve/arrows.c \
	lib/trace/resolve/blame.c \
	lib/trace/resolve/deadlocks.c \
	lib/trace/resolve/messages.c \
	lib/trace/resolve/questions.c lib/trace/resolve/questions.h \
	lib/trace/resolve/receivers.c \
	lib/trace/resolve/resolved.c \
	lib/trace/resolve/resolver.c lib/trace/resolve/resolver.h \
	lib/trace/resolve/source.c lib/trace/resolve/source.h \
	lib/trace/resolve/spans.c \
	lib/trace/resolve/threads.c \
	lib/trace/resolve/waits.c \
	lib/trace/trace.c lib/trace/trace.h \
	lib/trace/unpack/adopt.c lib/trace/unpack/adopt.h \
	lib/trace/unpack/unpack.c lib/trace/unpack/unpack.h
