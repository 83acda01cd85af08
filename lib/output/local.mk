noinst_LIBRARIES += lib/output/liboutput.a
lib_output_liboutput_a_SOURCES = \
	lib/output/json.c lib/output/json.h \
	lib/output/output.c lib/output/output.h \
	lib/output/print.c lib/output/print.h \
	lib/output/target.c lib/output/target.h
