/*
 * Records a read or a write around its call to libc. Nothing here changes errno.
 *
 * One that may wait is written as it begins, so that it shows if it never ends. Any other is
 * written at its end: in one record if it was quick, and not at all if it did nothing.
 */
#ifndef JR_AGENT_SOURCES_IO_TRANSFER_H
#define JR_AGENT_SOURCES_IO_TRANSFER_H

#include "agent/sources/io/operation.h"

/* What a call of the socket family says beside its buffer. */
struct jr_message {
    int flags;
    const struct sockaddr *to;
    socklen_t to_size;
};

struct jr_transfer {
    struct jr_operation operation;
    int number;
    struct jr_open_file *file;
    struct jr_description description;
    /* When it began, in ticks; zero if that has been written. */
    uint64_t start;
    struct jr_io_sum *sum;
    /* NULL unless it moves the bytes of a TCP connection. */
    struct jr_tcp_direction *direction;
    struct jr_tcp_transfer tcp;
};

void jr_transfer_begin(struct jr_transfer *transfer, int number, enum jr_io_operation what,
                       struct jr_message message);
void jr_transfer_end(struct jr_transfer *transfer, enum jr_io_result result, uint64_t bytes);

#endif
