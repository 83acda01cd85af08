check_PROGRAMS += tests/mixed/libmeddler.so

tests_mixed_libmeddler_so_SOURCES = tests/mixed/meddler.c
tests_mixed_libmeddler_so_CPPFLAGS = $(AM_CPPFLAGS) $(JNI_CPPFLAGS)
tests_mixed_libmeddler_so_LDFLAGS = -shared
