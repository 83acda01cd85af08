check_PROGRAMS += tests/requests/test_redaction

tests_requests_test_redaction_SOURCES = tests/requests/test_redaction.c \
	src/agent/sources/requests/http.c src/agent/sources/requests/sql.c $(UNIT_MAIN)
tests_requests_test_redaction_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS)
tests_requests_test_redaction_LDADD = $(CHECK_LIBS)
