noinst_LIBRARIES += lib/filter/libfilter.a
lib_filter_libfilter_a_SOURCES = \
	lib/filter/filter.c lib/filter/filter.h \
	lib/filter/pipeline.c lib/filter/pipeline.h
