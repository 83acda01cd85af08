noinst_LIBRARIES += lib/timeline/libtimeline.a
lib_timeline_libtimeline_a_SOURCES = \
	lib/timeline/bands.c lib/timeline/bands.h \
	lib/timeline/caption.c lib/timeline/caption.h \
	lib/timeline/lanes.c lib/timeline/lanes.h \
	lib/timeline/pools.c lib/timeline/pools.h \
	lib/timeline/short_names.c
