noinst_LIBRARIES += lib/trace/libtrace.a
lib_trace_libtrace_a_SOURCES = \
	lib/trace/clocks/align.c lib/trace/clocks/align.h \
	lib/trace/clocks/estimate.c lib/trace/clocks/estimate.h \
	lib/trace/clocks/hosts.c lib/trace/clocks/hosts.h \
	lib/trace/clocks/links.c lib/trace/clocks/links.h \
	lib/trace/clocks/sync.c lib/trace/clocks/sync.h \
	lib/trace/import/demuxer.c lib/trace/import/demuxer.h \
	lib/trace/import/id_map.c lib/trace/import/id_map.h \
	lib/trace/import/import.c lib/trace/import/import.h \
	lib/trace/import/importer.c lib/trace/import/importer.h \
	lib/trace/import/legacy.c \
	lib/trace/import/merged.c \
	lib/trace/import/raw.c \
	lib/trace/inputs.c lib/trace/inputs.h \
	lib/trace/legacy/files.c lib/trace/legacy/files.h \
	lib/trace/legacy/names.c lib/trace/legacy/names.h \
	lib/trace/legacy/records.c lib/trace/legacy/records.h \
	lib/trace/legacy/stream.c lib/trace/legacy/stream.h \
	lib/trace/merged/decode.h \
	lib/trace/merged/decode_catalogue.c \
	lib/trace/merged/decode_slice.c \
	lib/trace/merged/sections.c lib/trace/merged/sections.h \
	lib/trace/merged/source.c lib/trace/merged/source.h \
	lib/trace/messages/callers.c lib/trace/messages/callers.h \
	lib/trace/messages/mailbox.c lib/trace/messages/mailbox.h \
	lib/trace/messages/pairing.c lib/trace/messages/pairing.h \
	lib/trace/raw/counts.c lib/trace/raw/counts.h \
	lib/trace/messages/routes.c lib/trace/messages/routes.h \
	lib/trace/raw/cursor.c lib/trace/raw/cursor.h \
	lib/trace/raw/definitions.c \
	lib/trace/raw/file.c lib/trace/raw/file.h \
	lib/trace/raw/directory.c lib/trace/raw/directory.h \
	lib/trace/raw/losses.c lib/trace/raw/losses.h \
	lib/trace/raw/short_io.c lib/trace/raw/short_io.h \
	lib/trace/raw/slicer.c lib/trace/raw/slicer.h \
	lib/trace/raw/status.c lib/trace/raw/status.h \
	lib/trace/resolve/activities.c \
	lib/trace/resolve/coverage.c lib/trace/resolve/coverage.h \
	lib/trace/resolve/cpu_clock.c \
	lib/trace/resolve/cpus.h \
	lib/trace/resolve/io.c lib/trace/resolve/io.h \
	lib/trace/resolve/pauses.c \
	lib/trace/resolve/queries.c \
	lib/trace/resolve/receivers.c lib/trace/resolve/receivers.h \
	lib/trace/resolve/requests.c lib/trace/resolve/requests.h \
	lib/trace/resolve/resolver.c lib/trace/resolve/resolver.h \
	lib/trace/resolve/scheduling.c lib/trace/resolve/scheduling.h \
	lib/trace/resolve/spans.c lib/trace/resolve/spans.h \
	lib/trace/resolve/stacks.c lib/trace/resolve/stacks.h \
	lib/trace/resolve/stage.h \
	lib/trace/resolve/states.c lib/trace/resolve/states.h \
	lib/trace/resolve/tasks.c lib/trace/resolve/tasks.h \
	lib/trace/resolve/threads.c lib/trace/resolve/threads.h \
	lib/trace/resolve/waits.c \
	lib/trace/resolve/work.c \
	lib/trace/trace.c lib/trace/trace.h
