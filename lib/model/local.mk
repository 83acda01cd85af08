noinst_LIBRARIES += lib/model/libmodel.a
lib_model_libmodel_a_SOURCES = \
	lib/model/activity.c lib/model/activity.h \
	lib/model/bounds.c lib/model/bounds.h \
	lib/model/call_values.c lib/model/call_values.h \
	lib/model/catalogue.c lib/model/catalogue.h \
	lib/model/clock.c lib/model/clock.h \
	lib/model/flow.h \
	lib/model/old_remarks.c lib/model/old_remarks.h \
	lib/model/raw_slices.h lib/model/request.c lib/model/request.h \
	lib/model/site.c lib/model/site.h \
	lib/model/slice.c lib/model/slice.h \
	lib/model/source.h
