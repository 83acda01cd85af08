# Convoy needs JDK 21, so it is left to the command in this folder's README.
EXAMPLES = $(wildcard $(srcdir)/examples/*.java)

examples/classes.stamp: $(EXAMPLES) jrastro.jar
	$(AM_V_GEN)$(MKDIR_P) examples/classes && \
	$(JAVAC) $(JAVAC_WARNING_FLAGS) -source 8 -target 8 -cp jrastro.jar \
		-d examples/classes $(EXAMPLES) && touch $@

noinst_DATA += examples/classes.stamp
CLEANFILES += examples/classes.stamp
CLEAN_FOLDERS += examples/classes
EXTRA_DIST += examples
