noinst_LIBRARIES += lib/report/libreport.a
lib_report_libreport_a_SOURCES = \
	lib/report/answer.c lib/report/answer.h \
	lib/report/gate.c lib/report/gate.h \
	lib/report/kinds/alloc.c \
	lib/report/kinds/callers.c \
	lib/report/kinds/classes.c \
	lib/report/kinds/cpu.c \
	lib/report/kinds/deadlocks.c \
	lib/report/kinds/exceptions.c \
	lib/report/kinds/fields.c \
	lib/report/kinds/gc.c \
	lib/report/kinds/hot.c \
	lib/report/kinds/io.c \
	lib/report/kinds/jit.c \
	lib/report/kinds/jvms.c \
	lib/report/kinds/locks.c \
	lib/report/kinds/memory.c \
	lib/report/kinds/methods.c \
	lib/report/kinds/parallelism.c \
	lib/report/kinds/pauses.c \
	lib/report/kinds/probes.c \
	lib/report/kinds/queries.c \
	lib/report/kinds/requests.c \
	lib/report/kinds/routes.c \
	lib/report/kinds/skipped.c \
	lib/report/kinds/slowest.c \
	lib/report/kinds/stacks.c \
	lib/report/kinds/summary.c \
	lib/report/kinds/tasks.c \
	lib/report/kinds/threads.c \
	lib/report/kinds/time.c \
	lib/report/kinds/waits.c \
	lib/report/overview/jvm.c \
	lib/report/overview/overview.c lib/report/overview/overview.h \
	lib/report/overview/paths.c \
	lib/report/overview/threads.c \
	lib/report/overview/view.h \
	lib/report/profile.c lib/report/profile.h \
	lib/report/report.c lib/report/report.h
