noinst_LIBRARIES += lib/analysis/libanalysis.a
lib_analysis_libanalysis_a_SOURCES = \
	lib/analysis/aggregates.c lib/analysis/aggregates.h \
	lib/analysis/event_groups.c lib/analysis/event_groups.h \
	lib/analysis/execution.c lib/analysis/execution.h \
	lib/analysis/gaps.c lib/analysis/gaps.h \
	lib/analysis/histogram.c lib/analysis/histogram.h \
	lib/analysis/query.c lib/analysis/query.h \
	lib/analysis/ranking.c lib/analysis/ranking.h \
	lib/analysis/stack_tree.c lib/analysis/stack_tree.h
