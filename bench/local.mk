EXTRA_PROGRAMS = bench/floor bench/calls
bench_floor_SOURCES = bench/floor.c
bench_calls_SOURCES = bench/calls.c
bench_calls_CFLAGS = $(AM_CFLAGS) -pg
CLEANFILES += $(EXTRA_PROGRAMS)
CLEAN_FOLDERS += bench/classes
EXTRA_DIST += bench/run bench/measure.bash bench/page.mjs bench/sections bench/java bench/java21

# For example: make bench SECTIONS='call startup' SCALE=0.1
.PHONY: bench
bench: all $(EXTRA_PROGRAMS)
	@BUILD='$(abs_builddir)' JAVA_HOME='$(JAVA_HOME)' '$(abs_srcdir)/bench/run' $(SECTIONS)
