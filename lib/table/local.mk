noinst_LIBRARIES += lib/table/libtable.a
lib_table_libtable_a_SOURCES = \
	lib/table/condition.c lib/table/condition.h \
	lib/table/diff.c lib/table/diff.h \
	lib/table/fit.c lib/table/fit.h \
	lib/table/medians.c lib/table/medians.h \
	lib/table/stable_names.c lib/table/stable_names.h \
	lib/table/table.c lib/table/table.h \
	lib/table/write.h \
	lib/table/write_aligned.c \
	lib/table/write_data.c
