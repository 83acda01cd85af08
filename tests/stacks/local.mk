check_PROGRAMS += tests/stacks/libsignals.so
tests_stacks_libsignals_so_SOURCES = tests/stacks/signals.c
tests_stacks_libsignals_so_CPPFLAGS = $(AM_CPPFLAGS) $(JNI_CPPFLAGS)
tests_stacks_libsignals_so_LDFLAGS = -shared
