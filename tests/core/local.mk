SCENE_FILES = tests/core/improvise.c tests/core/improvise.h tests/core/script.c \
	tests/core/script.h tests/core/stage.c tests/core/stage.h \
	tests/core/raw_writer.c tests/core/raw_writer.h

check_PROGRAMS += tests/core/scene
tests_core_scene_SOURCES = tests/core/scene.c $(SCENE_FILES)
tests_core_scene_LDADD = $(READER_LIBS)

check_PROGRAMS += tests/core/test_base
tests_core_test_base_SOURCES = tests/core/test_base.c $(UNIT_MAIN)
tests_core_test_base_LDADD = $(READER_LIBS) $(CHECK_LIBS)

check_PROGRAMS += tests/core/test_damage
tests_core_test_damage_SOURCES = tests/core/test_damage.c tests/core/audit.c tests/core/audit.h \
	$(SCENE_FILES) $(UNIT_MAIN)
tests_core_test_damage_LDADD = $(READER_LIBS) $(CHECK_LIBS)

check_PROGRAMS += tests/core/test_passes
tests_core_test_passes_SOURCES = tests/core/test_passes.c $(SCENE_FILES) $(UNIT_MAIN)
tests_core_test_passes_LDADD = $(READER_LIBS) $(CHECK_LIBS)

check_PROGRAMS += tests/core/test_waits
tests_core_test_waits_SOURCES = tests/core/test_waits.c $(SCENE_FILES) $(UNIT_MAIN)
tests_core_test_waits_LDADD = $(READER_LIBS) $(CHECK_LIBS)

check_PROGRAMS += tests/core/test_coverage
tests_core_test_coverage_SOURCES = tests/core/test_coverage.c $(SCENE_FILES) $(UNIT_MAIN)
tests_core_test_coverage_LDADD = $(READER_LIBS) $(CHECK_LIBS)
