FIDELITY_FILES = tests/gains/fidelity.c tests/gains/fidelity.h

check_PROGRAMS += tests/gains/test_predictions
tests_gains_test_predictions_SOURCES = tests/gains/test_predictions.c $(FIDELITY_FILES) \
	$(SCENE_FILES) $(UNIT_MAIN)
tests_gains_test_predictions_LDADD = $(READER_LIBS) $(CHECK_LIBS)

check_PROGRAMS += tests/gains/unchanged
tests_gains_unchanged_SOURCES = tests/gains/unchanged.c $(FIDELITY_FILES)
tests_gains_unchanged_LDADD = $(READER_LIBS)
