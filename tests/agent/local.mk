check_PROGRAMS += tests/agent/test_options tests/agent/libwitness.so

tests_agent_test_options_SOURCES = tests/agent/test_options.c $(UNIT_MAIN)
tests_agent_test_options_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS)
tests_agent_test_options_LDADD = src/agent/liboptions.a lib/base/libbase.a $(CHECK_LIBS)

tests_agent_libwitness_so_SOURCES = tests/agent/witness.c
tests_agent_libwitness_so_CPPFLAGS = $(AM_CPPFLAGS) $(JNI_CPPFLAGS)
tests_agent_libwitness_so_LDFLAGS = -shared
tests_agent_libwitness_so_LDADD = lib/base/libbase.a
