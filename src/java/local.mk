# The probe classes, as bytes for the agent to embed.
PROBE_JAVA_FILES = src/java/probe/java/lang/JRastroProbe.java \
	src/java/probe/java/lang/invoke/JRastroDowncalls.java
EXTRA_DIST += $(PROBE_JAVA_FILES) src/java/probe/stubs
BUILT_SOURCES += src/java/probe.inc src/java/downcalls.inc
CLEANFILES += src/java/probe.inc src/java/downcalls.inc
CLEAN_FOLDERS += src/java/probe-classes src/java/stubs
AS_NUMBERS = sh -c 'od -An -v -tu1 "$$0" | sed "s/[0-9][0-9]*/&,/g"'

src/java/probe.inc: $(PROBE_JAVA_FILES) src/java/probe/stubs
	$(AM_V_GEN)$(MKDIR_P) src/java/probe-classes && $(srcdir)/src/java/probe/stubs src/java/stubs && \
	$(JAVAC) $(JAVAC_WARNING_FLAGS) -source 8 -target 8 -d src/java/probe-classes \
		$$(find src/java/stubs -name '*.java') $(PROBE_JAVA_FILES:%=$(srcdir)/%) && \
	$(AS_NUMBERS) src/java/probe-classes/java/lang/JRastroProbe.class > $@

src/java/downcalls.inc: src/java/probe.inc
	$(AM_V_GEN)$(AS_NUMBERS) src/java/probe-classes/java/lang/invoke/JRastroDowncalls.class > $@

# The API of application probes. Its version changes only when it does, since builds name it.
API_VERSION = 1.0
API_JAVA_FILES = $(addprefix src/java/api/org/jrastro/, \
	Probe.java Provider.java Recorder.java Span.java package-info.java)
EXTRA_DIST += $(API_JAVA_FILES) src/java/api/MANIFEST.MF src/java/api/pom.xml.in
CLEANFILES += jrastro.jar $(maven_DATA)
CLEAN_FOLDERS += src/java/api-classes

apijardir = $(datadir)/java
apijar_DATA = jrastro.jar
mavendir = $(datadir)/maven-repo/org/jrastro/jrastro/$(API_VERSION)
maven_DATA = src/java/jrastro-$(API_VERSION).jar src/java/jrastro-$(API_VERSION).pom \
	src/java/jrastro-$(API_VERSION)-sources.jar
JAR = "$(JAVA_HOME)/bin/jar"

jrastro.jar: $(API_JAVA_FILES) src/java/api/MANIFEST.MF
	$(AM_V_GEN)rm -rf src/java/api-classes && $(MKDIR_P) src/java/api-classes && \
	$(JAVAC) $(JAVAC_WARNING_FLAGS) -Xdoclint:all/protected -source 8 -target 8 \
		-d src/java/api-classes $(API_JAVA_FILES:%=$(srcdir)/%) && \
	$(JAR) cfm $@ $(srcdir)/src/java/api/MANIFEST.MF -C src/java/api-classes org

src/java/jrastro-$(API_VERSION).jar: jrastro.jar
	$(AM_V_GEN)cp jrastro.jar $@

src/java/jrastro-$(API_VERSION)-sources.jar: $(API_JAVA_FILES)
	$(AM_V_GEN)$(MKDIR_P) src/java && $(JAR) cf $@ -C $(srcdir)/src/java/api org

src/java/jrastro-$(API_VERSION).pom: src/java/api/pom.xml.in
	$(AM_V_GEN)$(MKDIR_P) src/java && \
	sed 's/[@]VERSION[@]/$(API_VERSION)/' $(srcdir)/src/java/api/pom.xml.in > $@
