noinst_LIBRARIES += lib/gains/libgains.a
lib_gains_libgains_a_SOURCES = \
	lib/gains/awaited.c \
	lib/gains/candidates.c lib/gains/candidates.h \
	lib/gains/change.c lib/gains/change.h \
	lib/gains/cpus.c lib/gains/cpus.h \
	lib/gains/dependencies.c \
	lib/gains/doubts.c lib/gains/doubts.h \
	lib/gains/graph.c lib/gains/graph.h \
	lib/gains/locks.c \
	lib/gains/pieces.c \
	lib/gains/prediction.c lib/gains/prediction.h \
	lib/gains/queues.c \
	lib/gains/reading.c lib/gains/reading.h \
	lib/gains/rules.h \
	lib/gains/scenario.c lib/gains/scenario.h \
	lib/gains/search.c \
	lib/gains/simulation.c lib/gains/simulation.h \
	lib/gains/starts.c \
	lib/gains/waits.c \
	lib/gains/workload.c lib/gains/workload.h
