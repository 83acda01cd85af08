noinst_LIBRARIES += lib/replay/libreplay.a
lib_replay_libreplay_a_SOURCES = \
	lib/replay/replay.c lib/replay/replay.h \
	lib/replay/wait.h \
	lib/replay/waits.c lib/replay/waits.h
