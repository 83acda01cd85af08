check_PROGRAMS += tests/explain/test_paths
tests_explain_test_paths_SOURCES = tests/explain/test_paths.c \
	tests/explain/plant.c tests/explain/plant.h $(SCENE_FILES) $(UNIT_MAIN)
tests_explain_test_paths_LDADD = $(READER_LIBS) $(CHECK_LIBS)
