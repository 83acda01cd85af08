check_PROGRAMS += tests/time/forbid_perf
tests_time_forbid_perf_SOURCES = tests/time/forbid_perf.c
