noinst_LIBRARIES += lib/stages/libstages.a
lib_stages_libstages_a_SOURCES = \
	lib/stages/muxer.c lib/stages/muxer.h \
	lib/stages/prefetch.c lib/stages/prefetch.h \
	lib/stages/prune.c lib/stages/prune.h \
	lib/stages/questions.c lib/stages/questions.h \
	lib/stages/stack.c lib/stages/stack.h \
	lib/stages/tracker.c lib/stages/tracker.h \
	lib/stages/walk.c lib/stages/walk.h
