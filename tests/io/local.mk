check_PROGRAMS += tests/io/displacer.so tests/io/embedder tests/io/fast_clock.so

tests_io_displacer_so_SOURCES = tests/io/displacer.c
tests_io_displacer_so_LDFLAGS = -shared

tests_io_embedder_SOURCES = tests/io/embedder.c
tests_io_embedder_CPPFLAGS = $(AM_CPPFLAGS) $(JNI_CPPFLAGS)
tests_io_embedder_CFLAGS = $(AM_CFLAGS) -fno-pic -fno-pie
tests_io_embedder_LDFLAGS = -no-pie
tests_io_embedder_LDADD = -ldl

tests_io_fast_clock_so_SOURCES = tests/io/fast_clock.c
tests_io_fast_clock_so_LDFLAGS = -shared
