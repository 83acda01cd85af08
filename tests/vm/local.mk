check_PROGRAMS += tests/vm/test_log_line

tests_vm_test_log_line_SOURCES = tests/vm/test_log_line.c src/agent/hotspot/log_line.c $(UNIT_MAIN)
tests_vm_test_log_line_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS)
tests_vm_test_log_line_LDADD = lib/base/libbase.a $(CHECK_LIBS)
