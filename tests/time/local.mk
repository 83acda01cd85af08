check_PROGRAMS += tests/time/stealing.so

tests_time_stealing_so_SOURCES = tests/time/stealing.c
tests_time_stealing_so_LDFLAGS = -shared
