noinst_LIBRARIES += lib/replay/libreplay.a
lib_replay_libreplay_a_SOURCES = \
	lib/replay/edges.c lib/replay/edges.h \
	lib/replay/replay.c lib/replay/replay.h \
	lib/replay/sink.h lib/replay/sinks.c \
	lib/replay/state.h lib/replay/states.c \
	lib/replay/wait.h \
	lib/replay/waits.c lib/replay/waits.h
