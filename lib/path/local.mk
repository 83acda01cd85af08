noinst_LIBRARIES += lib/path/libpath.a
lib_path_libpath_a_SOURCES = \
	lib/path/action.c lib/path/action.h \
	lib/path/chain.c lib/path/chain.h \
	lib/path/chosen.c lib/path/chosen.h \
	lib/path/contention.c lib/path/contention.h \
	lib/path/follow.c lib/path/follow.h \
	lib/path/history.c lib/path/history.h \
	lib/path/history_reader.c lib/path/history_reader.h \
	lib/path/history_sink.c lib/path/history_sink.h \
	lib/path/history_waits.c lib/path/history_waits.h \
	lib/path/link.c lib/path/link.h \
	lib/path/origins.c lib/path/origins.h \
	lib/path/path.c lib/path/path.h \
	lib/path/segments.c lib/path/segments.h \
	lib/path/step.h \
	lib/path/wakers.c lib/path/wakers.h
