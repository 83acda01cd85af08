check_PROGRAMS += tests/paje/test_lanes
tests_paje_test_lanes_SOURCES = tests/paje/test_lanes.c $(UNIT_MAIN)
tests_paje_test_lanes_LDADD = lib/timeline/libtimeline.a lib/base/libbase.a $(CHECK_LIBS)
