EXTRA_DIST += tools/package tools/setup

# Folders are distributed whole, so a build in the source tree has to be weeded out of them.
dist-hook:
	cd "$(distdir)" && chmod -R u+w . && rm -rf $(check_PROGRAMS) $(CLEANFILES) $(CLEAN_FOLDERS)
	find "$(distdir)" \( -name .deps -o -name .dirstamp -o -name '*.[oa]' \) -prune -exec rm -rf {} +

AM_DISTCHECK_CONFIGURE_FLAGS = TEST_FLAGS=--unit JAVA_HOME='$(JAVA_HOME)'

installcheck-local: examples/classes.stamp
	"$(bindir)/jrastro-record" -o installcheck.rst "$(JAVA_HOME)/bin/java" -cp examples/classes Bank
	"$(bindir)/jrastro2paje" -o installcheck.paje installcheck.rst
	"$(bindir)/jrastro-check" installcheck.paje
CLEANFILES += installcheck.rst installcheck.paje

# Bash loads a completion by its command's name.
completiondir = $(datadir)/bash-completion/completions
completion_DATA = $(bin_PROGRAMS:%=completions/%)
$(completion_DATA): tools/package/completion.bash
	@$(MKDIR_P) completions && cat $< > $@
CLEAN_FOLDERS += completions

# Maven warns, with a stack trace, of each file that has no checksum.
mavensumdir = $(mavendir)
mavensum_DATA = $(maven_DATA:%=%.sha1)
$(mavensum_DATA): %.sha1: %
	$(AM_V_GEN)sum=$$(sha1sum < $<) && echo "$${sum%% *}" > $@
CLEANFILES += $(mavensum_DATA)

.PHONY: deb
deb: all
	MAKE='$(MAKE)' $(srcdir)/tools/package/make-deb $(VERSION)
CLEANFILES += jrastro_*.deb
