/* Sockets, files and pipes. The JDK's calls to libc show all but a virtual thread's waits. */
#include "agent/probes/probe.h"
#include "agent/recording/unavailable.h"
#include "agent/sources/io/libraries.h"
#include "agent/sources/io/operation.h"
#include "agent/sources/io/sums.h"
#include "agent/sources/waits/wait.h"
#include "agent/writer/clock.h"

#include <poll.h>
#include <sys/stat.h>

enum {
    TICKS_BETWEEN_CHECKS = 25
};

/* A virtual thread waits in sun.nio.ch.Poller. */
static void begin_wait(int file, bool to_write)
{
    const struct jr_operation operation = jr_operation_await(file, to_write);
    if (operation.thread != NULL)
        jr_thread_io_of(operation.thread)->wait = operation;
}

JR_PROBE(void, polling, jint file, jint event)
{
    (void)jni;
    begin_wait(file, event == POLLOUT);
}

JR_PROBE(void, selecting, jint file)
{
    (void)jni;
    begin_wait(file, false);
}

static enum jr_io_result result_of(const struct jr_operation *wait)
{
    if (wait->what == JR_IO_POLL)
        return JR_IO_DONE;
    if (wait->what != JR_IO_CONNECT)
        return JR_IO_UNFINISHED;
    /* The wait does not say how it ended. */
    struct pollfd socket = {wait->awaited, POLLOUT, 0};
    return poll(&socket, 1, 0) == 1 && socket.revents == POLLOUT ? JR_IO_DONE : JR_IO_FAILED;
}

JR_PROBE(void, polled)
{
    (void)jni;
    struct jr_thread_io *own = jr_thread_io_of(jr_wait_known_thread(JR_SOURCE_io));
    if (own == NULL || own->wait.thread == NULL)
        return;
    jr_operation_end(&own->wait, result_of(&own->wait), 0);
    own->wait.thread = NULL;
}

static bool is_poller(struct jr_recording *recording, const struct jr_class *class)
{
    (void)recording;
    return strcmp(class->name, "sun/nio/ch/Poller") == 0;
}

static void hook_poller(struct jr_recording *recording, const struct jr_class *class,
                        const struct jr_method_info *method, struct jr_method_plan *plan)
{
    (void)recording;
    (void)class;
    if (jr_wait_is_method(method, "poll", "(IIJLjava/util/function/BooleanSupplier;)V"))
        jr_plan_add_hook(plan,
                         (struct jr_hook){.entry = {"polling", 2, {1, 2}}, .exit = {"polled"}});
    else if (jr_wait_is_method(method, "pollSelector", "(IJ)V"))
        jr_plan_add_hook(plan,
                         (struct jr_hook){.entry = {"selecting", 1, {1}}, .exit = {"polled"}});
}

static bool load(struct jr_recording *recording, jvmtiEnv *jvmti)
{
    (void)jvmti;
    struct jr_io *io = jr_source_state(recording, JR_SOURCE_io);
    struct stat network;
    struct timespec jiffy = {0};
    io->descriptors.names = &recording->names;
    io->descriptors.network = stat("/proc/self/ns/net", &network) == 0 ? network.st_ino : 0;
    io->ticks_per_ms = jr_clock_ticks_in(JR_MILLISECOND);
    (void)clock_getres(CLOCK_MONOTONIC_COARSE, &jiffy);
    io->jiffy_ns = (uint64_t)jiffy.tv_nsec;
    return true;
}

static bool start(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    (void)jni;
    const char *failure = jr_io_libraries_redirect(recording);
    return failure == NULL || jr_source_fail(recording, JR_SOURCE_io, failure);
}

/* The other tool may or may not call the wrappers in turn, so the loss cannot be counted. */
static void check_imports(struct jr_recording *recording)
{
    struct jr_io *io = jr_source_state(recording, JR_SOURCE_io);
    if (io->is_displaced || jr_io_libraries_are_redirected())
        return;
    io->is_displaced = true;
    jr_say_unavailable(recording, JR_GROUP_IO, JR_EXTENT_PART,
                       "some I/O (another tool redirected the JDK's calls to libc "
                       "during the recording)");
}

static void tick(struct jr_recording *recording)
{
    struct jr_io *io = jr_source_state(recording, JR_SOURCE_io);
    jr_sums_write(recording, 0);
    if (++io->agent_ticks % TICKS_BETWEEN_CHECKS == 0)
        check_imports(recording);
}

static void stop(struct jr_recording *recording)
{
    jr_sums_write(recording, 0);
    check_imports(recording);
}

static void end_thread(JNIEnv *jni, struct jr_java_thread *thread)
{
    (void)jni;
    if (jr_thread_io_of(thread)->has_sums)
        jr_sums_write(thread->recording, thread->java_id);
}

static void finish(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)recording;
    (void)jvmti;
    (void)jni;
    jr_io_libraries_restore();
}

static void renew_targets(struct jr_recording *recording)
{
    struct jr_io *io = jr_source_state(recording, JR_SOURCE_io);
    jr_descriptors_renew_targets(&io->descriptors);
}

static void close_descriptors(void *state, JNIEnv *jni)
{
    (void)jni;
    jr_descriptors_close(&((struct jr_io *)state)->descriptors);
}

static const struct jr_hook_table *const hook_tables[] = {&jr_native_transport_hooks, NULL};

const struct jr_source jr_source_io = {
    .name = "I/O",
    .group = JR_GROUP_IO,
    .extent = JR_EXTENT_WHOLE,
    .follows = JR_SOURCE_SET(earlier_waits),
    .state_size = sizeof(struct jr_io),
    .thread_state_size = sizeof(struct jr_thread_io),
    .load = load,
    .start = start,
    .tick = tick,
    .stop = stop,
    .thread_end = end_thread,
    .hook_tables = hook_tables,
    .renew_ids = renew_targets,
    .finish = finish,
    .close = close_descriptors,
    .wants_class = is_poller,
    .plan = hook_poller,
};
