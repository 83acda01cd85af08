check_PROGRAMS += tests/platform/forbid
tests_platform_forbid_SOURCES = tests/platform/forbid.c
