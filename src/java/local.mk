# The probe class, as bytes for the agent to embed.
PROBE_SOURCE = src/java/probe/java/lang/JRastroProbe.java
EXTRA_DIST += $(PROBE_SOURCE)
BUILT_SOURCES += src/java/probe.inc
CLEANFILES += src/java/probe.inc src/java/java/lang/JRastroProbe.class

src/java/probe.inc: $(PROBE_SOURCE)
	$(AM_V_GEN)$(MKDIR_P) src/java && \
	$(JAVAC) $(JAVAC_WARNING_FLAGS) -source 8 -target 8 -d src/java $(srcdir)/$(PROBE_SOURCE) && \
	od -An -v -tu1 src/java/java/lang/JRastroProbe.class | sed 's/[0-9][0-9]*/&,/g' > $@

# The API of application probes.
API_JAVA_FILES = $(addprefix src/java/api/org/jrastro/, \
	Probe.java Provider.java Recorder.java Span.java package-info.java)
EXTRA_DIST += $(API_JAVA_FILES) src/java/api/MANIFEST.MF src/java/api/pom.xml.in
CLEANFILES += jrastro.jar $(maven_DATA)
CLEAN_FOLDERS += src/java/api-classes

apijardir = $(datadir)/java
apijar_DATA = jrastro.jar
mavendir = $(datadir)/maven-repo/org/jrastro/jrastro/$(VERSION)
maven_DATA = src/java/jrastro-$(VERSION).jar src/java/jrastro-$(VERSION).pom \
	src/java/jrastro-$(VERSION)-sources.jar
JAR = "$(JAVA_HOME)/bin/jar"

jrastro.jar: $(API_JAVA_FILES) src/java/api/MANIFEST.MF
	$(AM_V_GEN)rm -rf src/java/api-classes && $(MKDIR_P) src/java/api-classes && \
	$(JAVAC) $(JAVAC_WARNING_FLAGS) -Xdoclint:all/protected -source 8 -target 8 \
		-d src/java/api-classes $(API_JAVA_FILES:%=$(srcdir)/%) && \
	$(JAR) cfm $@ $(srcdir)/src/java/api/MANIFEST.MF -C src/java/api-classes org

src/java/jrastro-$(VERSION).jar: jrastro.jar
	$(AM_V_GEN)cp jrastro.jar $@

src/java/jrastro-$(VERSION)-sources.jar: $(API_JAVA_FILES)
	$(AM_V_GEN)$(MKDIR_P) src/java && $(JAR) cf $@ -C $(srcdir)/src/java/api org

src/java/jrastro-$(VERSION).pom: src/java/api/pom.xml.in
	$(AM_V_GEN)$(MKDIR_P) src/java && \
	sed 's/[@]VERSION[@]/$(VERSION)/' $(srcdir)/src/java/api/pom.xml.in > $@
