# The probe class, as bytes for the agent to embed.
PROBE_SOURCE = src/java/probe/java/lang/JRastroProbe.java
EXTRA_DIST += $(PROBE_SOURCE)
BUILT_SOURCES += src/java/probe.inc
CLEANFILES += src/java/probe.inc src/java/java/lang/JRastroProbe.class

src/java/probe.inc: $(PROBE_SOURCE)
	$(AM_V_GEN)$(MKDIR_P) src/java && \
	$(JAVAC) $(JAVAC_WARNING_FLAGS) -source 8 -target 8 -d src/java $(srcdir)/$(PROBE_SOURCE) && \
	od -An -v -tu1 src/java/java/lang/JRastroProbe.class | sed 's/[0-9][0-9]*/&,/g' > $@
