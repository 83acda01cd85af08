noinst_LIBRARIES += src/agent/liboptions.a
src_agent_liboptions_a_SOURCES = src/agent/options/options.c src/agent/options/options.h \
	src/agent/options/groups.c src/agent/options/items.c \
	src/agent/options/option_string.c src/agent/options/option_string.h \
	src/agent/options/value_paths.c src/agent/options/value_paths.h

# A program as far as Automake knows, which spares the tree libtool.
agentexecdir = $(libdir)
agentexec_PROGRAMS = libJRastro.so
libJRastro_so_SOURCES = \
	src/agent/agent.c \
	src/agent/glibc/compat.c \
	src/agent/hotspot/class_waits.c src/agent/hotspot/class_waits.h \
	src/agent/hotspot/counters.c src/agent/hotspot/counters.h \
	src/agent/hotspot/heap.c src/agent/hotspot/heap.h \
	src/agent/hotspot/log_line.c src/agent/hotspot/log_line.h \
	src/agent/hotspot/metadata.c src/agent/hotspot/metadata.h \
	src/agent/hotspot/references.c src/agent/hotspot/references.h \
	src/agent/hotspot/structs.c src/agent/hotspot/structs.h \
	src/agent/hotspot/threads.c src/agent/hotspot/threads.h \
	src/agent/jvm/command.c src/agent/jvm/command.h \
	src/agent/jvm/fields.c src/agent/jvm/fields.h \
	src/agent/jvm/headers.c src/agent/jvm/headers.h \
	src/agent/jvm/jvm.c src/agent/jvm/jvm.h \
	src/agent/jvm/layouts.c src/agent/jvm/layouts.h \
	src/agent/jvm/loaded.c src/agent/jvm/loaded.h \
	src/agent/jvm/members.c src/agent/jvm/members.h \
	src/agent/jvm/method_ids.c src/agent/jvm/method_ids.h \
	src/agent/jvm/roles.c src/agent/jvm/roles.h \
	src/agent/jvm/snapshot.c src/agent/jvm/snapshot.h \
	src/agent/jvm/tags.c src/agent/jvm/tags.h \
	src/agent/jvm/unsafe.c src/agent/jvm/unsafe.h \
	src/agent/jvm/weak_table.c src/agent/jvm/weak_table.h \
	src/agent/kernel/memory.c src/agent/kernel/memory.h \
	src/agent/kernel/seccomp.c src/agent/kernel/seccomp.h \
	src/agent/options/selection.c src/agent/options/selection.h \
	src/agent/probes/cache.c src/agent/probes/cache.h \
	src/agent/probes/hooks.c src/agent/probes/hooks.h \
	src/agent/probes/natives.c src/agent/probes/natives.h \
	src/agent/probes/probe.c src/agent/probes/probe.h \
	src/agent/probes/retransform.c src/agent/probes/retransform.h \
	src/agent/probes/transformer.c \
	src/agent/probes/visibility.c src/agent/probes/visibility.h \
	src/agent/recording/intern.c src/agent/recording/intern.h \
	src/agent/recording/lifetimes.c src/agent/recording/lifetimes.h \
	src/agent/recording/pins.c src/agent/recording/pins.h \
	src/agent/recording/recording.c src/agent/recording/recording.h \
	src/agent/recording/source.h \
	src/agent/recording/sources.c src/agent/recording/sources.h \
	src/agent/recording/state.c src/agent/recording/state.h \
	src/agent/recording/thread.c src/agent/recording/thread.h \
	src/agent/recording/unavailable.h \
	src/agent/source_list.h \
	src/agent/sources/application.c \
	src/agent/sources/calls/calls.c \
	src/agent/sources/calls/exceptions.c src/agent/sources/calls/exceptions.h \
	src/agent/sources/calls/methods.c src/agent/sources/calls/methods.h \
	src/agent/sources/calls/objects.c \
	src/agent/sources/calls/paths.c src/agent/sources/calls/paths.h \
	src/agent/sources/calls/throttling.c src/agent/sources/calls/throttling.h \
	src/agent/sources/calls/untraceable.c src/agent/sources/calls/untraceable.h \
	src/agent/sources/calls/values.c \
	src/agent/sources/cpu/cpu.c \
	src/agent/sources/cpu/kernel.c src/agent/sources/cpu/kernel.h \
	src/agent/sources/cpu/machine.c src/agent/sources/cpu/machine.h \
	src/agent/sources/cpu/poll.c src/agent/sources/cpu/poll.h \
	src/agent/sources/cpu/records.c src/agent/sources/cpu/records.h src/agent/sources/cpu/state.h \
	src/agent/sources/cpu/process.c src/agent/sources/cpu/process.h \
	src/agent/sources/io/arrivals.c src/agent/sources/io/arrivals.h \
	src/agent/sources/io/descriptors.c src/agent/sources/io/descriptors.h \
	src/agent/sources/io/earlier.c \
	src/agent/sources/io/imports.c src/agent/sources/io/imports.h \
	src/agent/sources/io/io.c \
	src/agent/sources/io/libraries.c src/agent/sources/io/libraries.h \
	src/agent/sources/io/operation.c src/agent/sources/io/operation.h \
	src/agent/sources/io/selectors.c src/agent/sources/io/selectors.h \
	src/agent/sources/io/state.h \
	src/agent/sources/io/sums.c src/agent/sources/io/sums.h \
	src/agent/sources/io/tcp.c src/agent/sources/io/tcp.h \
	src/agent/sources/io/transfer.c src/agent/sources/io/transfer.h \
	src/agent/sources/io/wrappers.c src/agent/sources/io/wrappers.h \
	src/agent/sources/memory/alloc.c \
	src/agent/sources/memory/exhaustion.c \
	src/agent/sources/memory/survivors.c src/agent/sources/memory/survivors.h \
	src/agent/sources/requests/grpc.c \
	src/agent/sources/requests/http.c src/agent/sources/requests/http.h \
	src/agent/sources/requests/httpserver.c \
	src/agent/sources/requests/jdbc.c \
	src/agent/sources/requests/jetty.c \
	src/agent/sources/requests/netty.c \
	src/agent/sources/requests/requests.c src/agent/sources/requests/requests.h \
	src/agent/sources/requests/sql.c src/agent/sources/requests/sql.h \
	src/agent/sources/requests/statements.c src/agent/sources/requests/statements.h \
	src/agent/sources/requests/strings.c src/agent/sources/requests/strings.h \
	src/agent/sources/requests/text.h \
	src/agent/sources/requests/tomcat.c \
	src/agent/sources/requests/transactions.c src/agent/sources/requests/transactions.h \
	src/agent/sources/requests/vocabulary.c src/agent/sources/requests/vocabulary.h \
	src/agent/sources/samples/code_map.c src/agent/sources/samples/code_map.h \
	src/agent/sources/samples/history.c src/agent/sources/samples/history.h \
	src/agent/sources/samples/join.c src/agent/sources/samples/join.h \
	src/agent/sources/samples/pointer.h \
	src/agent/sources/samples/pointer_perf.c \
	src/agent/sources/samples/pointer_timer.c \
	src/agent/sources/samples/running.c \
	src/agent/sources/samples/sampler.c \
	src/agent/sources/samples/sampling.c src/agent/sources/samples/sampling.h \
	src/agent/sources/samples/waiting.c \
	src/agent/sources/tasks/context.h \
	src/agent/sources/tasks/families/completable_futures.c \
	src/agent/sources/tasks/families/fork_join.c \
	src/agent/sources/tasks/families/grpc.c \
	src/agent/sources/tasks/families/jetty.c \
	src/agent/sources/tasks/families/kotlin.c \
	src/agent/sources/tasks/families/netty.c \
	src/agent/sources/tasks/families/rxjava.c \
	src/agent/sources/tasks/families/thread_per_task.c \
	src/agent/sources/tasks/families/thread_pools.c \
	src/agent/sources/tasks/families/timers.c \
	src/agent/sources/tasks/family.h \
	src/agent/sources/tasks/hand_overs.c src/agent/sources/tasks/hand_overs.h \
	src/agent/sources/tasks/idle_workers.c \
	src/agent/sources/tasks/lambdas.c src/agent/sources/tasks/lambdas.h \
	src/agent/sources/tasks/naming.c src/agent/sources/tasks/naming.h \
	src/agent/sources/tasks/runs.c src/agent/sources/tasks/runs.h \
	src/agent/sources/tasks/sums.c src/agent/sources/tasks/sums.h \
	src/agent/sources/tasks/tasks.c \
	src/agent/sources/threads.c \
	src/agent/sources/trigger/deadlocks.c src/agent/sources/trigger/deadlocks.h \
	src/agent/sources/trigger/trigger.c src/agent/sources/trigger/trigger.h \
	src/agent/sources/vm/classes.c \
	src/agent/sources/vm/dump.c \
	src/agent/sources/vm/gc.c src/agent/sources/vm/gc.h \
	src/agent/sources/vm/jit.c \
	src/agent/sources/vm/log.c src/agent/sources/vm/log.h \
	src/agent/sources/vm/phases.c src/agent/sources/vm/phases.h \
	src/agent/sources/vm/safepoints.c src/agent/sources/vm/safepoints.h \
	src/agent/sources/vm/stragglers.c src/agent/sources/vm/stragglers.h \
	src/agent/sources/vm/value.c src/agent/sources/vm/value.h \
	src/agent/sources/vm/watch.c \
	src/agent/sources/waits/earlier.c src/agent/sources/waits/earlier.h \
	src/agent/sources/waits/holders.c src/agent/sources/waits/holders.h \
	src/agent/sources/waits/initialisation.c src/agent/sources/waits/initialisation.h \
	src/agent/sources/waits/monitors.c \
	src/agent/sources/waits/notifies.c \
	src/agent/sources/waits/owner.c src/agent/sources/waits/owner.h \
	src/agent/sources/waits/parks.c \
	src/agent/sources/waits/sleeps.c \
	src/agent/sources/waits/spawns.c \
	src/agent/sources/waits/synchronizer.c src/agent/sources/waits/synchronizer.h \
	src/agent/sources/waits/virtual.c \
	src/agent/sources/waits/wait.c src/agent/sources/waits/wait.h \
	src/agent/stacks/frames.c src/agent/stacks/frames.h \
	src/agent/stacks/source_map.c src/agent/stacks/source_map.h \
	src/agent/stacks/stacks.c src/agent/stacks/stacks.h \
	src/agent/stacks/state.h \
	src/agent/writer/blocks.c src/agent/writer/blocks.h \
	src/agent/writer/clock.c src/agent/writer/clock.h \
	src/agent/writer/definitions.c src/agent/writer/definitions.h \
	src/agent/writer/host.c src/agent/writer/host.h \
	src/agent/writer/marks.c src/agent/writer/marks.h \
	src/agent/writer/names.c src/agent/writer/names.h \
	src/agent/writer/recorder.c src/agent/writer/recorder.h \
	src/agent/writer/space.c src/agent/writer/space.h \
	src/agent/writer/store.c src/agent/writer/store.h \
	src/agent/writer/stream.c src/agent/writer/stream.h \
	src/agent/writer/sweep.c src/agent/writer/sweep.h \
	src/agent/writer/throttle.h \
	src/agent/writer/timers.h
libJRastro_so_CPPFLAGS = $(AM_CPPFLAGS) $(JNI_CPPFLAGS)
libJRastro_so_LDFLAGS = -shared -Wl,-z,defs -Wl,-z,now -Wl,-z,nodelete \
	-Wl,-soname,libJRastro.so \
	-Wl,--version-script=$(srcdir)/src/agent/exports.map
AGENT_ARCHIVES = src/agent/liboptions.a src/classfile/libclassfile.a \
	lib/format/libformat.a lib/base/libbase.a
# The stubs come before the system's libraries, and the linker skips a second one of the same name.
GLIBC_STUBS = src/agent/glibc/stubs
libJRastro_so_LDADD = $(AGENT_ARCHIVES) $$(cat $(GLIBC_STUBS)/list) -ldl
libJRastro_so_DEPENDENCIES = $(AGENT_ARCHIVES) $(GLIBC_STUBS)/list
EXTRA_DIST += src/agent/exports.map src/agent/glibc/make-stubs
CLEAN_FOLDERS += $(GLIBC_STUBS)

$(GLIBC_STUBS)/list: $(srcdir)/src/agent/glibc/make-stubs
	$(AM_V_GEN)$(srcdir)/src/agent/glibc/make-stubs $(GLIBC_STUBS) $(CC)

src/agent/probes/libJRastro_so-probe.$(OBJEXT): src/java/probe.inc src/java/downcalls.inc
