check_PROGRAMS += tests/survival/libnatives.so tests/survival/libsmall_disk.so

tests_survival_libnatives_so_SOURCES = tests/survival/natives.c
tests_survival_libnatives_so_CPPFLAGS = $(AM_CPPFLAGS) $(JNI_CPPFLAGS)
tests_survival_libnatives_so_LDFLAGS = -shared

tests_survival_libsmall_disk_so_SOURCES = tests/survival/small_disk.c
tests_survival_libsmall_disk_so_LDFLAGS = -shared
