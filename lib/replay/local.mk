noinst_LIBRARIES += lib/replay/libreplay.a
lib_replay_libreplay_a_SOURCES = \
	lib/replay/filter.c lib/replay/filter.h \
	lib/replay/narrow.c lib/replay/narrow.h \
	lib/replay/pipeline.c lib/replay/pipeline.h \
	lib/replay/replay.c lib/replay/replay.h \
	lib/replay/tracker.c lib/replay/tracker.h
