noinst_LIBRARIES += lib/report/libreport.a
lib_report_libreport_a_SOURCES = \
	lib/report/batch.c lib/report/batch.h \
	lib/report/condition.c lib/report/condition.h \
	lib/report/diff.c lib/report/diff.h \
	lib/report/explain.c lib/report/explain.h \
	lib/report/fit.c lib/report/fit.h \
	lib/report/gaps.c lib/report/gaps.h \
	lib/report/groups.c lib/report/groups.h \
	lib/report/histogram.c lib/report/histogram.h \
	lib/report/kinds/alloc.c \
	lib/report/kinds/callers.c \
	lib/report/kinds/classes.c \
	lib/report/kinds/deadlocks.c \
	lib/report/kinds/exceptions.c \
	lib/report/kinds/fields.c \
	lib/report/kinds/gc.c \
	lib/report/kinds/hot.c \
	lib/report/kinds/io.c \
	lib/report/kinds/jit.c \
	lib/report/kinds/jvms.c \
	lib/report/kinds/locks.c \
	lib/report/kinds/methods.c \
	lib/report/kinds/probes.c \
	lib/report/kinds/skipped.c \
	lib/report/kinds/slowest.c \
	lib/report/kinds/stacks.c \
	lib/report/kinds/summary.c \
	lib/report/kinds/tasks.c \
	lib/report/kinds/threads.c \
	lib/report/kinds/time.c \
	lib/report/kinds/waits.c \
	lib/report/missing.c lib/report/missing.h \
	lib/report/overview.c lib/report/overview.h \
	lib/report/overview_data.c lib/report/overview_data.h \
	lib/report/profile.c lib/report/profile.h \
	lib/report/query.c lib/report/query.h \
	lib/report/report.c lib/report/report.h \
	lib/report/stable_names.c lib/report/stable_names.h \
	lib/report/table.c lib/report/table.h \
	lib/report/tail.c lib/report/tail.h \
	lib/report/write.h \
	lib/report/write_aligned.c \
	lib/report/write_data.c
