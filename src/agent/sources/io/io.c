/* Sockets, files and pipes. The JDK's calls to libc show all but a virtual thread's waits. */
#include "agent/probes/probe.h"
#include "agent/sources/io/operation.h"
#include "agent/sources/io/wrappers.h"
#include "agent/sources/waits/wait.h"

#include <link.h>
#include <poll.h>
#include <sys/stat.h>

/* A virtual thread waits in sun.nio.ch.Poller. That operation is the thread's state. */
static void begin_wait(int file, bool to_write)
{
    const struct jr_operation operation = jr_operation_await(file, to_write);
    struct jr_operation *wait = jr_source_thread_state(operation.thread, JR_SOURCE_io);
    if (wait != NULL)
        *wait = operation;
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
    struct jr_operation *wait =
        jr_source_thread_state(jr_wait_known_thread(JR_SOURCE_io), JR_SOURCE_io);
    if (wait == NULL || wait->thread == NULL)
        return;
    jr_operation_end(wait, result_of(wait), 0);
    wait->thread = NULL;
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
    struct jr_descriptors *descriptors = jr_source_state(recording, JR_SOURCE_io);
    struct stat network;
    descriptors->names = &recording->names;
    descriptors->network = stat("/proc/self/ns/net", &network) == 0 ? network.st_ino : 0;
    return true;
}

static bool start(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    (void)jni;
    const char *failure = jr_wrappers_install();
    return failure == NULL || jr_source_fail(recording, JR_SOURCE_io, failure);
}

static int is_netty(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    return strstr(library->dlpi_name, "netty_transport_native_") != NULL;
}

/* Its sockets bypass the JDK, and many programs do not know that they use it. */
static void look_for_netty(struct jr_recording *recording)
{
    struct jr_descriptors *descriptors = jr_source_state(recording, JR_SOURCE_io);
    if (descriptors->has_netty || dl_iterate_phdr(is_netty, NULL) == 0)
        return;
    descriptors->has_netty = true;
    jr_names_remark(&recording->names, JR_REMARK_UNAVAILABLE, 0,
                    "I/O through Netty's native transport "
                    "(-Dio.netty.transport.noNative=true makes Netty use the JDK's)");
}

static void tick(struct jr_recording *recording)
{
    enum {
        TICKS_A_LOOK = 50
    };
    struct jr_descriptors *descriptors = jr_source_state(recording, JR_SOURCE_io);
    if (descriptors->ticks++ % TICKS_A_LOOK == 0)
        look_for_netty(recording);
}

static void finish(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)recording;
    (void)jvmti;
    (void)jni;
    jr_wrappers_remove();
}

static void renew_targets(struct jr_recording *recording)
{
    jr_descriptors_renew_targets(jr_source_state(recording, JR_SOURCE_io));
}

static void close_descriptors(void *state, JNIEnv *jni)
{
    (void)jni;
    jr_descriptors_close(state);
}

const struct jr_source jr_source_io = {
    .name = "I/O",
    .group = JR_GROUP_IO,
    .follows = JR_SOURCE_SET(earlier_waits),
    .state_size = sizeof(struct jr_descriptors),
    .thread_state_size = sizeof(struct jr_operation),
    .load = load,
    .start = start,
    .tick = tick,
    .stop = look_for_netty,
    .renew_ids = renew_targets,
    .finish = finish,
    .close = close_descriptors,
    .wants_class = is_poller,
    .plan = hook_poller,
};
