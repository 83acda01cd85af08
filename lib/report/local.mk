noinst_LIBRARIES += lib/report/libreport.a
lib_report_libreport_a_SOURCES = \
	lib/report/callers.c \
	lib/report/diff.c lib/report/diff.h \
	lib/report/fit.c lib/report/fit.h \
	lib/report/gaps.c lib/report/gaps.h \
	lib/report/groups.c lib/report/groups.h \
	lib/report/histogram.c lib/report/histogram.h \
	lib/report/locks.c lib/report/locks.h \
	lib/report/methods.c lib/report/methods.h \
	lib/report/nesting.c lib/report/nesting.h \
	lib/report/overview.c lib/report/overview.h \
	lib/report/program.c \
	lib/report/query.c lib/report/query.h \
	lib/report/report.c lib/report/report.h \
	lib/report/runtime.c \
	lib/report/slowest.c \
	lib/report/sort.c lib/report/sort.h \
	lib/report/summary.c \
	lib/report/survey.c lib/report/survey.h \
	lib/report/table.c lib/report/table.h \
	lib/report/threads.c \
	lib/report/write.h \
	lib/report/write_aligned.c \
	lib/report/write_data.c
