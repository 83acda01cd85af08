/* Operations that began before an attach, and so in no wrapper. The kernel tells what they are. */
#include "agent/hotspot/threads.h"
#include "agent/sources/io/operation.h"
#include "agent/stacks/stacks.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Until a thread writes its first event, others write for it. This mutex keeps them apart. */
struct earlier_io {
    pthread_mutex_t mutex;
    _Atomic uint32_t open_count;
};

/* A thread's state, which changes under that mutex. */
struct earlier_operation {
    bool writes_itself;
    _Atomic bool is_open;
    enum jr_io_result result;
};

struct system_call {
    long number;
    uint64_t first, second; /* its arguments */
};

struct candidate {
    uint64_t java_id;
    uint32_t os_id;
    struct jr_event event;
    enum jr_io_result result;
};

typedef JR_ARRAY(struct candidate) candidates;

static struct earlier_io *state_of(const struct jr_java_thread *thread)
{
    return thread->recording->sources[JR_SOURCE_earlier_io].state;
}

static struct earlier_operation *operation_of(struct jr_java_thread *thread)
{
    return jr_source_thread_state(thread, JR_SOURCE_earlier_io);
}

static bool is_in_native(const struct jr_java_thread *thread)
{
    return jr_hotspot_state_of(thread->vm_thread) == JR_HOTSPOT_IN_NATIVE;
}

static void end(struct jr_java_thread *thread, bool writes_itself)
{
    struct earlier_operation *operation = operation_of(thread);
    pthread_mutex_lock(&state_of(thread)->mutex);
    operation->writes_itself |= writes_itself;
    if (operation->is_open) {
        operation->is_open = false;
        state_of(thread)->open_count--;
        jr_stack_forget_wait(thread);
        jr_emit_aside(thread,
                      &(struct jr_event){.kind = JR_EVENT_IO_END, .io_end = {operation->result}});
    }
    pthread_mutex_unlock(&state_of(thread)->mutex);
}

static void end_at_first_event(JNIEnv *jni, struct jr_java_thread *thread)
{
    (void)jni;
    end(thread, true);
}

static bool end_if_back_in_java(struct jr_java_thread *thread, void *unused)
{
    (void)unused;
    if (operation_of(thread)->is_open && !is_in_native(thread))
        end(thread, false);
    return false;
}

static void poll_threads(struct jr_recording *recording)
{
    const struct earlier_io *state = jr_source_state(recording, JR_SOURCE_earlier_io);
    if (state->open_count > 0)
        (void)jr_threads_search(&recording->threads, end_if_back_in_java, NULL);
}

/* The file holds a number and the arguments in hexadecimal, or else the word "running". */
static bool read_system_call(uint32_t os_id, struct system_call *call)
{
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/self/task/%" PRIu32 "/syscall", os_id);
    const struct jr_host_text line = jr_host_read(path);
    char *rest = NULL;
    call->number = strtol(line.text, &rest, 10);
    if (rest == line.text)
        return false;
    call->first = strtoull(rest, &rest, 16);
    call->second = strtoull(rest, NULL, 16);
    return true;
}

/* The thread may have moved on, and freed that memory. */
static bool read_pollfd(uint64_t address, struct pollfd *file)
{
    const int memory = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
    if (memory < 0)
        return false;
    const bool is_read = pread(memory, file, sizeof *file, (off_t)address) == sizeof *file;
    (void)close(memory);
    return is_read;
}

static struct jr_description describe(struct jr_descriptors *descriptors, int number)
{
    struct jr_open_file *file = jr_descriptors_get(descriptors, number);
    return file != NULL ? jr_descriptors_describe(descriptors, file, number, false)
                        : (struct jr_description){.type = JR_FILE_OTHER};
}

static bool identify_wait(struct jr_descriptors *descriptors, const struct system_call *call,
                          struct candidate *candidate)
{
    struct pollfd file;
    if (call->second != 1 || !read_pollfd(call->first, &file))
        return false;
    const struct jr_description description = describe(descriptors, file.fd);
    const enum jr_io_operation what =
        jr_awaited_operation(description, (file.events & POLLIN) == 0);
    candidate->event = jr_operation_event(what, jr_io_kind_of(description), description.target);
    candidate->result = JR_IO_UNFINISHED;
    return jr_carries_data(description);
}

/* False if the call is no I/O. */
static bool identify(struct jr_descriptors *descriptors, const struct system_call *call,
                     struct candidate *candidate)
{
    enum jr_io_operation what;
    switch (call->number) {
#ifdef SYS_poll
    case SYS_poll:
#endif
    case SYS_ppoll:
        return identify_wait(descriptors, call, candidate);
#ifdef SYS_epoll_wait
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait:
    case SYS_epoll_pwait2:
        candidate->event = jr_operation_event(JR_IO_POLL, JR_IO_SOCKET, 0);
        return true;
    case SYS_read:
    case SYS_readv:
    case SYS_pread64:
    case SYS_recvfrom:
    case SYS_recvmsg:
        what = JR_IO_READ;
        break;
    case SYS_write:
    case SYS_writev:
    case SYS_pwrite64:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_sendfile:
        what = JR_IO_WRITE;
        break;
    case SYS_fsync:
    case SYS_fdatasync:
        what = JR_IO_SYNC;
        break;
    case SYS_connect:
        what = JR_IO_CONNECT;
        break;
    case SYS_accept:
    case SYS_accept4:
        what = JR_IO_ACCEPT;
        break;
    default:
        return false;
    }
    const struct jr_description description = describe(descriptors, (int)call->first);
    candidate->event = jr_operation_event(what, jr_io_kind_of(description), description.target);
    return jr_carries_data(description);
}

static bool list_if_in_native(struct jr_java_thread *thread, void *list)
{
    const struct candidate candidate = {thread->java_id, thread->os_id, .result = JR_IO_DONE};
    return is_in_native(thread) && !JR_PUSH(*(candidates *)list, candidate);
}

static bool begin(struct jr_java_thread *thread, void *context)
{
    const struct candidate *candidate = context;
    struct earlier_operation *operation = operation_of(thread);
    pthread_mutex_lock(&state_of(thread)->mutex);
    if (!operation->writes_itself) {
        jr_emit_aside(thread, &candidate->event);
        jr_stack_follow_wait(thread, &candidate->event);
        operation->result = candidate->result;
        operation->is_open = true;
        state_of(thread)->open_count++;
    }
    pthread_mutex_unlock(&state_of(thread)->mutex);
    return true;
}

static bool find_operations(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    (void)jni;
    struct jr_io *io = jr_source_state(recording, JR_SOURCE_io);
    if (!recording->attached || io == NULL)
        return true;
    if (!jr_hotspot_knows_threads())
        return jr_source_fail(recording, JR_SOURCE_earlier_io, JR_THREADS_UNKNOWN);
    if (access("/proc/self/syscall", R_OK) != 0)
        return jr_source_fail(recording, JR_SOURCE_earlier_io, "/proc/self/syscall cannot be read");

    candidates list = {0};
    (void)jr_threads_search(&recording->threads, list_if_in_native, &list);
    for (size_t i = 0; i < list.count; i++) {
        struct candidate *candidate = &list.items[i];
        struct system_call call;
        if (read_system_call(candidate->os_id, &call) &&
            identify(&io->descriptors, &call, candidate))
            (void)jr_threads_visit_one(&recording->threads, candidate->java_id, begin, candidate);
    }
    free(list.items);
    return true;
}

const struct jr_source jr_source_earlier_io = {
    .name = "I/O that began before the recording",
    .group = JR_GROUP_IO,
    .follows = JR_SOURCE_SET(io),
    .state_size = sizeof(struct earlier_io),
    .thread_state_size = sizeof(struct earlier_operation),
    .start = find_operations,
    .first_event = end_at_first_event,
    .tick = poll_threads,
};
