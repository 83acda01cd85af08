SCENE_FILES = tests/core/improvise.c tests/core/script.c tests/core/script.h \
	tests/core/stage.c tests/core/stage.h

check_PROGRAMS += tests/core/scene
tests_core_scene_SOURCES = tests/core/scene.c $(SCENE_FILES)
tests_core_scene_LDADD = $(READER_LIBS)
