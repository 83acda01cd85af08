noinst_LIBRARIES += src/agent/liboptions.a
src_agent_liboptions_a_SOURCES = src/agent/options.c src/agent/options.h \
	src/agent/options_2006.c src/agent/options_2006.h

# A program as far as Automake knows, which spares the tree libtool.
agentexecdir = $(libdir)
agentexec_PROGRAMS = libJRastro.so
libJRastro_so_SOURCES = \
	src/agent/agent.c \
	src/agent/attach.h \
	src/agent/clock.c src/agent/clock.h \
	src/agent/groups/calls.c \
	src/agent/groups/gc.c \
	src/agent/groups/methods.c src/agent/groups/methods.h \
	src/agent/groups/monitors.c \
	src/agent/groups/threads.c \
	src/agent/groups/untraceable.c src/agent/groups/untraceable.h \
	src/agent/host.c src/agent/host.h \
	src/agent/hotspot/heap.c src/agent/hotspot/heap.h \
	src/agent/hotspot/owner.c src/agent/hotspot/owner.h \
	src/agent/hotspot/structs.c src/agent/hotspot/structs.h \
	src/agent/identity.c src/agent/identity.h \
	src/agent/intern.c src/agent/intern.h \
	src/agent/jvm.c src/agent/jvm.h \
	src/agent/mapping.c src/agent/mapping.h \
	src/agent/modes/loops.c src/agent/modes/loops.h \
	src/agent/modes/modes.c \
	src/agent/modes/ring.c src/agent/modes/ring.h \
	src/agent/modes/throttle.c src/agent/modes/throttle.h \
	src/agent/modes/unprobe.c \
	src/agent/names.c src/agent/names.h \
	src/agent/pins.c src/agent/pins.h \
	src/agent/probe.c src/agent/probe.h \
	src/agent/recording.c src/agent/recording.h \
	src/agent/selection.c src/agent/selection.h \
	src/agent/source.c src/agent/source.h \
	src/agent/store.c src/agent/store.h \
	src/agent/stream.c src/agent/stream.h \
	src/agent/thread.c src/agent/thread.h \
	src/agent/transformer.c
libJRastro_so_CPPFLAGS = $(AM_CPPFLAGS) $(JNI_CPPFLAGS)
libJRastro_so_LDFLAGS = -shared -Wl,-z,defs -Wl,-z,now -Wl,-z,nodelete \
	-Wl,--version-script=$(srcdir)/src/agent/exports.map
libJRastro_so_LDADD = src/agent/liboptions.a src/classfile/libclassfile.a \
	lib/format/libformat.a lib/base/libbase.a -ldl
EXTRA_DIST += src/agent/exports.map

src/agent/libJRastro_so-probe.$(OBJEXT): src/java/probe.inc
include src/agent/groups/waits/local.mk
include src/agent/groups/objects/local.mk
include src/agent/groups/vm/local.mk
