/* A selector's wait, and what ends it. Nothing here changes errno. */
#ifndef JR_AGENT_SOURCES_IO_SELECTORS_H
#define JR_AGENT_SOURCES_IO_SELECTORS_H

#include "agent/sources/io/operation.h"

#include <sys/epoll.h>

/* One that cannot wait is no operation, but still shows which sockets are ready. */
struct jr_operation jr_selector_begin(bool may_wait);
/* `ready` is what epoll_wait returned, and is returned again. */
int jr_selector_end(const struct jr_operation *operation, int set, const struct epoll_event *events,
                    int ready);

/*
 * The number that a WAKEUP shares with the end of the wait that it causes; zero if a write to this
 * descriptor wakes no selector. The JDK used a pipe up to version 16, and Netty uses an eventfd.
 */
static inline uint64_t jr_wakeup_channel(const struct jr_open_file *file,
                                         struct jr_description description, int number)
{
    if (description.type == JR_FILE_EVENTFD)
        return ((uint64_t)number * 2) + 1;
    return description.type == JR_FILE_PIPE && file->is_nonblocking ? (uint64_t)file->inode * 2 : 0;
}

#endif
