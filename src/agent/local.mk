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
	src/agent/emit.c \
	src/agent/groups/calls.c \
	src/agent/groups/exceptions.c src/agent/groups/exceptions.h \
	src/agent/groups/loops.c src/agent/groups/loops.h \
	src/agent/groups/methods.c src/agent/groups/methods.h \
	src/agent/groups/modes.c \
	src/agent/groups/objects.c \
	src/agent/groups/probes.c \
	src/agent/groups/threads.c \
	src/agent/groups/unprobe.c \
	src/agent/groups/untraceable.c src/agent/groups/untraceable.h \
	src/agent/groups/vm/alloc.c \
	src/agent/groups/vm/classes.c \
	src/agent/groups/vm/dump.c \
	src/agent/groups/vm/exhaustion.c \
	src/agent/groups/vm/gc.c \
	src/agent/groups/vm/jit.c \
	src/agent/groups/vm/log.c src/agent/groups/vm/log.h \
	src/agent/groups/vm/phases.c src/agent/groups/vm/phases.h \
	src/agent/groups/vm/value.c src/agent/groups/vm/value.h \
	src/agent/groups/vm/watch.c \
	src/agent/groups/waits/earlier.c \
	src/agent/groups/waits/monitors.c \
	src/agent/groups/waits/notifies.c \
	src/agent/groups/waits/owner.c src/agent/groups/waits/owner.h \
	src/agent/groups/waits/parks.c \
	src/agent/groups/waits/sampler.c src/agent/groups/waits/sampler.h \
	src/agent/groups/waits/sleeps.c \
	src/agent/groups/waits/spawns.c \
	src/agent/groups/waits/synchronizer.c src/agent/groups/waits/synchronizer.h \
	src/agent/groups/waits/virtual.c \
	src/agent/groups/waits/wait.c src/agent/groups/waits/wait.h \
	src/agent/host.c src/agent/host.h \
	src/agent/hotspot/command.c src/agent/hotspot/command.h \
	src/agent/hotspot/fields.c src/agent/hotspot/fields.h \
	src/agent/hotspot/heap.c src/agent/hotspot/heap.h \
	src/agent/hotspot/log_line.c src/agent/hotspot/log_line.h \
	src/agent/hotspot/natives.c src/agent/hotspot/natives.h \
	src/agent/hotspot/structs.c src/agent/hotspot/structs.h \
	src/agent/identity.c src/agent/identity.h \
	src/agent/intern.c src/agent/intern.h \
	src/agent/jvm.c src/agent/jvm.h \
	src/agent/loaded.c src/agent/loaded.h \
	src/agent/mapping.c src/agent/mapping.h \
	src/agent/members.c src/agent/members.h \
	src/agent/names.c src/agent/names.h \
	src/agent/pins.c src/agent/pins.h \
	src/agent/probe.c src/agent/probe.h \
	src/agent/recording.c src/agent/recording.h \
	src/agent/ring.c src/agent/ring.h \
	src/agent/selection.c src/agent/selection.h \
	src/agent/source.c src/agent/source.h \
	src/agent/store.c src/agent/store.h \
	src/agent/stream.c src/agent/stream.h \
	src/agent/thread.c src/agent/thread.h \
	src/agent/throttle.c src/agent/throttle.h \
	src/agent/transformer.c \
	src/agent/waiting.h
libJRastro_so_CPPFLAGS = $(AM_CPPFLAGS) $(JNI_CPPFLAGS)
libJRastro_so_LDFLAGS = -shared -Wl,-z,defs -Wl,-z,now -Wl,-z,nodelete \
	-Wl,--version-script=$(srcdir)/src/agent/exports.map
libJRastro_so_LDADD = src/agent/liboptions.a src/classfile/libclassfile.a \
	lib/format/libformat.a lib/base/libbase.a -ldl
EXTRA_DIST += src/agent/exports.map

src/agent/libJRastro_so-probe.$(OBJEXT): src/java/probe.inc
