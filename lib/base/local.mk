noinst_LIBRARIES += lib/base/libbase.a
lib_base_libbase_a_SOURCES = \
	lib/base/array.c lib/base/array.h \
	lib/base/disk.c lib/base/disk.h \
	lib/base/error.c lib/base/error.h \
	lib/base/files.c lib/base/files.h \
	lib/base/glob.c lib/base/glob.h \
	lib/base/hash.h \
	lib/base/heap.c lib/base/heap.h \
	lib/base/lines.c lib/base/lines.h \
	lib/base/map.c lib/base/map.h \
	lib/base/mapping.c lib/base/mapping.h \
	lib/base/sharded_map.h \
	lib/base/slots.h \
	lib/base/strings.c lib/base/strings.h \
	lib/base/text.c lib/base/text.h \
	lib/base/top.c lib/base/top.h \
	lib/base/units.c lib/base/units.h \
	lib/base/wall_time.c lib/base/wall_time.h
