bin_PROGRAMS += jrastro-record
jrastro_record_SOURCES = \
	tools/jrastro-record.c \
	tools/record/attach.c tools/record/attach.h \
	tools/record/closing.c tools/record/closing.h \
	tools/record/finish.c tools/record/finish.h \
	tools/record/flags.c tools/record/flags.h \
	tools/record/jvms.c tools/record/jvms.h \
	tools/record/launch.c tools/record/launch.h \
	tools/record/listener.c tools/record/listener.h \
	tools/record/locate.c tools/record/locate.h \
	tools/record/process.c tools/record/process.h \
	tools/record/session.c tools/record/session.h \
	tools/record/tiny.c tools/record/tiny.h
jrastro_record_CPPFLAGS = $(AM_CPPFLAGS) \
	-DLIBDIR_FROM_BINDIR="\"$$(realpath -ms --relative-to="$(bindir)" "$(libdir)")\""
jrastro_record_LDADD = src/agent/liboptions.a $(TOOL_LIBS)

# Configuring again may move the agent.
tools/record/jrastro_record-locate.$(OBJEXT): Makefile
