EXTRA_DIST += docs
dist_man7_MANS = docs/man/libJRastro.7

# A cross build cannot run the commands for their --help, so it goes without their pages.
if NATIVE
nodist_man1_MANS = $(bin_PROGRAMS:%=man/%.1)
endif
CLEAN_FOLDERS += man

man/%.1: % $(srcdir)/docs/man/from-help.awk $(srcdir)/docs/man/reading.man
	$(AM_V_GEN)$(MKDIR_P) man && ./$* --help > $@.help && \
	LC_ALL=C $(AWK) -v name=$* -v version=$(VERSION) -v commands='$(bin_PROGRAMS)' \
		-v reading=$(srcdir)/docs/man/reading.man -f $(srcdir)/docs/man/from-help.awk $@.help > $@
