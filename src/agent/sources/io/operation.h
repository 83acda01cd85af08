/* Records an operation around its call to libc. Nothing here changes errno. */
#ifndef JR_AGENT_SOURCES_IO_OPERATION_H
#define JR_AGENT_SOURCES_IO_OPERATION_H

#include "agent/sources/io/state.h"

static inline struct jr_event jr_operation_event(enum jr_io_operation what, enum jr_io_kind kind,
                                                 uint32_t target)
{
    return (struct jr_event){.kind = JR_EVENT_IO, .io = {what, JR_UNTIL_END, kind, target}};
}

static inline enum jr_io_kind jr_io_kind_of(struct jr_description description)
{
    return jr_carries_data(description) && !jr_is_socket(description) ? JR_IO_FILE : JR_IO_SOCKET;
}

/* What a thread means to do once the descriptor is ready. */
static inline enum jr_io_operation jr_awaited_operation(struct jr_description description,
                                                        bool to_write)
{
    if (!jr_carries_data(description))
        return JR_IO_POLL;
    if (to_write)
        return description.type == JR_FILE_CONNECTING ? JR_IO_CONNECT : JR_IO_WRITE;
    return description.type == JR_FILE_LISTENER ? JR_IO_ACCEPT : JR_IO_READ;
}

void jr_operations_open(void);
/* The table of the present recording; NULL if there is none, or in a child process. */
struct jr_descriptors *jr_operations_descriptors(void);
/* Before and after a descriptor is closed, and when one is opened. */
void jr_operations_forget(int number);

/* What the start of an operation works with. */
struct jr_io_context {
    int error;                     /* errno */
    struct jr_io *io;              /* NULL unless I/O is being recorded */
    struct jr_java_thread *thread; /* NULL too if the JVM does not know this thread */
};

/* These two may change errno. The second is NULL if there is no room, and counts a loss. */
struct jr_io_context jr_io_context(void);
struct jr_open_file *jr_io_file(const struct jr_io_context *context, int number);

/* Writes the start of an operation, and restores errno. */
struct jr_operation jr_operation_begin(const struct jr_io_context *context, enum jr_io_kind kind,
                                       enum jr_io_operation what, uint32_t target);
/* A sync or an accept. */
struct jr_operation jr_operation_on(int number, enum jr_io_operation what);
struct jr_operation jr_operation_connect(int number, const struct sockaddr *to, socklen_t size);
/* A wait until a descriptor is ready. It begins the operation that the thread will then finish. */
struct jr_operation jr_operation_await(int number, bool to_write);
/* Ends a connect in failure, if the socket has one under way. */
void jr_operation_fail_connect(int number);
/* One with no descriptor. `target` may be NULL. */
struct jr_operation jr_operation_named(enum jr_io_kind kind, enum jr_io_operation what,
                                       const char *target);
struct jr_operation jr_operation_look_up(const struct sockaddr *address, socklen_t size);

/* Whether its recording still goes on. The thread's pin keeps an ended one in memory. */
static inline bool jr_operation_is_recorded(const struct jr_operation *operation)
{
    return operation->thread != NULL &&
           operation->thread == jr_thread_known(jr_recording_current());
}

void jr_operation_end(const struct jr_operation *operation, enum jr_io_result result,
                      uint64_t bytes);

#endif
