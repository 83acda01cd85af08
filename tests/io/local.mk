check_PROGRAMS += tests/io/fast_clock.so

tests_io_fast_clock_so_SOURCES = tests/io/fast_clock.c
tests_io_fast_clock_so_LDFLAGS = -shared
