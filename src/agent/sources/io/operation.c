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
    struct jr_io *io = jr_source_state(recording_with_io(), JR_SOURCE_io);
    errno = error;
    return io != NULL ? &io->descriptors : NULL;
}

void jr_operations_forget(int number)
{
    may_be_child = true;
    struct jr_descriptors *descriptors = jr_operations_descriptors();
    if (descriptors != NULL)
        jr_descriptors_forget(descriptors, number);
}

struct jr_io_context jr_io_context(void)
{
    struct jr_io_context context = {.error = errno};
    const struct jr_recording *recording = recording_with_io();
    context.io = jr_source_state(recording, JR_SOURCE_io);
    context.thread = jr_thread_known(recording);
    JNIEnv *jni = recording != NULL && context.thread == NULL ? jr_vm_jni() : NULL;
    if (jni != NULL && jr_thread_current(jni) != NULL)
        context.thread = jr_thread_known(recording);
    return context;
}

struct jr_open_file *jr_io_file(const struct jr_io_context *context, int number)
{
    if (context->io == NULL || number < 0)
        return NULL;
    struct jr_open_file *file = jr_descriptors_get(&context->io->descriptors, number);
    if (file == NULL)
        jr_store_lose(context->io->descriptors.names->store, 1);
    return file;
}

struct jr_operation jr_operation_begin(const struct jr_io_context *context, enum jr_io_kind kind,
                                       enum jr_io_operation what, uint32_t target)
{
    if (context->thread != NULL) {
        jr_emit(context->thread,
                &(struct jr_event){.kind = JR_EVENT_IO_BEGIN, .io_begin = {what, kind, target}});
        const struct jr_event event = jr_operation_event(what, kind, target);
        jr_stack_follow_wait(context->thread, &event);
    }
    errno = context->error;
    return (struct jr_operation){context->thread, what, -1};
}

struct jr_operation jr_operation_on(int number, enum jr_io_operation what)
{
    struct jr_io_context context = jr_io_context();
    struct jr_open_file *file = jr_io_file(&context, number);
    struct jr_description description = {0};
    if (file != NULL)
        description = jr_descriptors_describe(&context.io->descriptors, file, number, true);
    if (!jr_carries_data(description))
        context.thread = NULL;
    return jr_operation_begin(&context, jr_io_kind_of(description), what, description.target);
}

struct jr_operation jr_operation_connect(int number, const struct sockaddr *to, socklen_t size)
{
    const struct jr_io_context context = jr_io_context();
    uint32_t peer = 0;
    if (context.io != NULL) {
        peer = jr_target_of_address(&context.io->descriptors, to, size);
        jr_descriptors_connect(&context.io->descriptors, number, JR_FILE_CONNECTING, peer);
    }
    return jr_operation_begin(&context, JR_IO_SOCKET, JR_IO_CONNECT, peer);
}

struct jr_operation jr_operation_await(int number, bool to_write)
{
    struct jr_io_context context = jr_io_context();
    struct jr_open_file *file = jr_io_file(&context, number);
    struct jr_description description = {0};
    if (file != NULL)
        description = jr_descriptors_describe(&context.io->descriptors, file, number, false);
    else
        context.thread = NULL;
    struct jr_operation operation =
        jr_operation_begin(&context, jr_io_kind_of(description),
                           jr_awaited_operation(description, to_write), description.target);
    operation.awaited = number;
    return operation;
}

void jr_operation_fail_connect(int number)
{
    const struct jr_io_context context = jr_io_context();
    const struct jr_open_file *file = jr_io_file(&context, number);
    errno = context.error;
    if (file == NULL || atomic_load(&file->description).type != JR_FILE_CONNECTING)
        return;
    const struct jr_operation operation = jr_operation_await(number, true);
    jr_operation_end(&operation, JR_IO_FAILED, 0);
}

struct jr_operation jr_operation_named(enum jr_io_kind kind, enum jr_io_operation what,
                                       const char *target)
{
    const struct jr_io_context context = jr_io_context();
    const bool has_target = context.thread != NULL && target != NULL;
    return jr_operation_begin(&context, kind, what,
                              has_target ? jr_target_of_text(&context.io->descriptors, target) : 0);
}

struct jr_operation jr_operation_look_up(const struct sockaddr *address, socklen_t size)
{
    const struct jr_io_context context = jr_io_context();
    const uint32_t target =
        context.thread != NULL ? jr_target_of_address(&context.io->descriptors, address, size) : 0;
    return jr_operation_begin(&context, JR_IO_SOCKET, JR_IO_RESOLVE, target);
}

void jr_operation_end(const struct jr_operation *operation, enum jr_io_result result,
                      uint64_t bytes)
{
    if (!jr_operation_is_recorded(operation))
        return;
    const int error = errno;
    /* The JDK may ask again, and the connect must fail only once. */
    if (operation->what == JR_IO_CONNECT && result == JR_IO_FAILED)
        jr_descriptors_forget(&jr_io_of(operation->thread)->descriptors, operation->awaited);
    jr_stack_write_wait(operation->thread);
    jr_emit(operation->thread,
            &(struct jr_event){.kind = JR_EVENT_IO_END, .io_end = {result, bytes}});
    errno = error;
}
