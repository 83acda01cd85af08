/* Records an operation around its call to libc. Nothing here changes errno. */
#ifndef JR_AGENT_SOURCES_IO_OPERATION_H
#define JR_AGENT_SOURCES_IO_OPERATION_H

#include "agent/recording/thread.h"
#include "agent/sources/io/descriptors.h"

struct jr_operation {
    /* NULL if it is not recorded, and then the functions that take one do nothing. */
    struct jr_java_thread *thread;
    enum jr_io_operation what;
    /* The descriptor of a wait. */
    int awaited;
    /* These are for a transfer over TCP; `direction` is NULL in any other operation. */
    struct jr_tcp_direction *direction;
    struct jr_tcp_transfer transfer;
    uint64_t route;
    uint32_t inode;
};

/* What a call of the socket family says beside its buffer. */
struct jr_message {
    int flags;
    const struct sockaddr *to;
    socklen_t to_size;
};

static inline struct jr_event jr_operation_event(enum jr_io_operation what, enum jr_io_kind kind,
                                                 uint32_t target)
{
    return (struct jr_event){.kind = JR_EVENT_IO, .io = {what, JR_UNTIL_END, kind, target}};
}

static inline enum jr_io_kind jr_io_kind_of(struct jr_description description)
{
    return description.type == JR_FILE_PLAIN ? JR_IO_FILE : JR_IO_SOCKET;
}

/* What a thread means to do once the descriptor is ready. */
static inline enum jr_io_operation jr_awaited_operation(struct jr_description description,
                                                        bool to_write)
{
    if (description.type == JR_FILE_OTHER)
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

/* A read, write, sync or accept. */
struct jr_operation jr_operation_on(int number, enum jr_io_operation what,
                                    struct jr_message message);
struct jr_operation jr_operation_connect(int number, const struct sockaddr *to, socklen_t size);
/* A wait until a descriptor is ready. It begins the operation that the thread will then finish. */
struct jr_operation jr_operation_await(int number, bool to_write);
/* Ends a connect in failure, if the socket has one under way. */
void jr_operation_fail_connect(int number);
/* One with no descriptor. `target` may be NULL. */
struct jr_operation jr_operation_named(enum jr_io_kind kind, enum jr_io_operation what,
                                       const char *target);
struct jr_operation jr_operation_look_up(const struct sockaddr *address, socklen_t size);

void jr_operation_end(const struct jr_operation *operation, enum jr_io_result result,
                      uint64_t bytes);

#endif
