#include "agent/sources/io/operation.h"

#include "agent/stacks/stacks.h"

#include <errno.h>
#include <unistd.h>

static pid_t jvm_process;
/*
 * To start a program, libjava may vfork. The child then calls the wrappers with this thread's
 * memory but with descriptors of its own, and its first call is always a close.
 */
static _Thread_local bool may_be_child __attribute__((tls_model("initial-exec")));

void jr_operations_open(void)
{
    jvm_process = getpid();
}

static struct jr_recording *recording_with_io(void)
{
    if (may_be_child && (may_be_child = getpid() != jvm_process))
        return NULL;
    struct jr_recording *recording = jr_recording_current();
    return recording != NULL && jr_recording_has(recording, JR_SOURCE_io) ? recording : NULL;
}

struct jr_descriptors *jr_operations_descriptors(void)
{
    const int error = errno;
    struct jr_descriptors *descriptors = jr_source_state(recording_with_io(), JR_SOURCE_io);
    errno = error;
    return descriptors;
}

void jr_operations_forget(int number)
{
    may_be_child = true;
    struct jr_descriptors *descriptors = jr_operations_descriptors();
    if (descriptors != NULL)
        jr_descriptors_forget(descriptors, number);
}

/* What the start of an operation works with. `thread` is NULL if it cannot be recorded. */
struct start {
    int error;
    struct jr_descriptors *descriptors;
    struct jr_java_thread *thread;
};

static struct start prepare(void)
{
    struct start start = {.error = errno};
    const struct jr_recording *recording = recording_with_io();
    start.descriptors = jr_source_state(recording, JR_SOURCE_io);
    start.thread = jr_thread_known(recording);
    JNIEnv *jni = recording != NULL && start.thread == NULL ? jr_vm_jni() : NULL;
    if (jni != NULL && jr_thread_current(jni) != NULL)
        start.thread = jr_thread_known(recording);
    return start;
}

static struct jr_operation begin(const struct start *start, enum jr_io_kind kind,
                                 enum jr_io_operation what, uint32_t target)
{
    if (start->thread != NULL) {
        const struct jr_event event = jr_operation_event(what, kind, target);
        jr_emit(start->thread, &event);
        jr_stack_follow_wait(start->thread, &event);
    }
    errno = start->error;
    return (struct jr_operation){.thread = start->thread, .what = what, .awaited = -1};
}

/* NULL where there is no room to describe it, which loses the operation. */
static struct jr_open_file *open_file(const struct start *start, int number)
{
    if (start->descriptors == NULL || number < 0)
        return NULL;
    struct jr_open_file *file = jr_descriptors_get(start->descriptors, number);
    if (file == NULL)
        jr_store_lose(start->descriptors->names->store, 1);
    return file;
}

/* With no route, it is only counted among the writes that have no arrow. */
static void mark_write(const struct jr_operation *operation, uint64_t route, bool withdrawn)
{
    jr_emit(operation->thread,
            &(struct jr_event){.kind = JR_EVENT_SOCKET_WRITE,
                               .socket_write = {route, operation->inode,
                                                route != 0 ? operation->transfer.offset : 0,
                                                withdrawn}});
}

static void begin_transfer(struct jr_operation *operation, struct jr_open_file *file, int number,
                           int flags)
{
    const bool is_write = operation->what == JR_IO_WRITE;
    struct jr_tcp_direction *direction = is_write ? &file->writing : &file->reading;
    /* The peer may or may not count an urgent byte. */
    if ((flags & MSG_OOB) != 0)
        direction->route = 0;
    if ((flags & MSG_PEEK) != 0)
        return;
    operation->direction = direction;
    operation->transfer = jr_tcp_begin(direction, number, is_write);
    operation->route = operation->transfer.offset != JR_NO_OFFSET ? direction->route : 0;
    operation->inode = file->inode;
    if (is_write && operation->thread != NULL)
        mark_write(operation, operation->route, false);
}

struct jr_operation jr_operation_on(int number, enum jr_io_operation what,
                                    struct jr_message message)
{
    struct start start = prepare();
    struct jr_open_file *file = open_file(&start, number);
    struct jr_description description = {.type = JR_FILE_OTHER};
    if (file != NULL)
        description = jr_descriptors_describe(start.descriptors, file, number, true);
    if (description.type == JR_FILE_OTHER)
        start.thread = NULL;
    if (description.type == JR_FILE_SOCKET && message.to != NULL && message.to_size > 0)
        description.target = jr_target_of_address(start.descriptors, message.to, message.to_size);
    struct jr_operation operation =
        begin(&start, jr_io_kind_of(description), what, description.target);
    if (description.type == JR_FILE_TCP && (what == JR_IO_READ || what == JR_IO_WRITE)) {
        begin_transfer(&operation, file, number, message.flags);
        errno = start.error;
    }
    return operation;
}

struct jr_operation jr_operation_connect(int number, const struct sockaddr *to, socklen_t size)
{
    struct start start = prepare();
    const uint32_t peer =
        start.descriptors != NULL ? jr_target_of_address(start.descriptors, to, size) : 0;
    if (start.descriptors != NULL)
        jr_descriptors_connect(start.descriptors, number, JR_FILE_CONNECTING, peer);
    return begin(&start, JR_IO_SOCKET, JR_IO_CONNECT, peer);
}

struct jr_operation jr_operation_await(int number, bool to_write)
{
    struct start start = prepare();
    struct jr_open_file *file = open_file(&start, number);
    struct jr_description description = {0};
    if (file != NULL)
        description = jr_descriptors_describe(start.descriptors, file, number, false);
    else
        start.thread = NULL;
    struct jr_operation operation =
        begin(&start, jr_io_kind_of(description), jr_awaited_operation(description, to_write),
              description.target);
    operation.awaited = number;
    return operation;
}

void jr_operation_fail_connect(int number)
{
    const struct start start = prepare();
    const struct jr_open_file *file = open_file(&start, number);
    errno = start.error;
    if (file == NULL || atomic_load(&file->description).type != JR_FILE_CONNECTING)
        return;
    const struct jr_operation operation = jr_operation_await(number, true);
    jr_operation_end(&operation, JR_IO_FAILED, 0);
}

struct jr_operation jr_operation_named(enum jr_io_kind kind, enum jr_io_operation what,
                                       const char *target)
{
    const struct start start = prepare();
    const bool has_target = start.thread != NULL && target != NULL;
    return begin(&start, kind, what, has_target ? jr_target_of_text(start.descriptors, target) : 0);
}

struct jr_operation jr_operation_look_up(const struct sockaddr *address, socklen_t size)
{
    const struct start start = prepare();
    return begin(&start, JR_IO_SOCKET, JR_IO_RESOLVE,
                 start.thread != NULL ? jr_target_of_address(start.descriptors, address, size) : 0);
}

static void write_end(const struct jr_operation *operation, enum jr_io_result result,
                      uint64_t bytes, bool is_sure)
{
    struct jr_java_thread *thread = operation->thread;
    if (operation->direction != NULL && operation->what == JR_IO_WRITE) {
        if (bytes == 0 || !is_sure)
            mark_write(operation, operation->route, true);
        if (bytes > 0 && !is_sure)
            mark_write(operation, 0, false);
    } else if (is_sure && bytes > 0 && operation->route != 0) {
        jr_emit(thread, &(struct jr_event){.kind = JR_EVENT_SOCKET_READ,
                                           .socket_read = {operation->route, operation->inode,
                                                           operation->transfer.offset, bytes}});
    }
    /* The JDK may ask again, and the connect must fail only once. */
    if (operation->what == JR_IO_CONNECT && result == JR_IO_FAILED)
        jr_descriptors_forget(jr_source_state(thread->recording, JR_SOURCE_io), operation->awaited);
    jr_stack_write_wait(thread);
    jr_emit(thread, &(struct jr_event){.kind = JR_EVENT_IO_END, .io_end = {result, bytes}});
}

/* The thread's pin has kept the operation's recording in memory, even if that has ended. */
void jr_operation_end(const struct jr_operation *operation, enum jr_io_result result,
                      uint64_t bytes)
{
    const int error = errno;
    const bool is_sure = operation->direction != NULL &&
                         jr_tcp_end(operation->direction, operation->transfer, bytes);
    if (operation->thread != NULL && operation->thread == jr_thread_known(jr_recording_current()))
        write_end(operation, result, bytes, is_sure);
    errno = error;
}
