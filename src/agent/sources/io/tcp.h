/* Counts the bytes of a TCP connection, so that a reader can pair writes with reads. */
#ifndef JR_AGENT_SOURCES_IO_TCP_H
#define JR_AGENT_SOURCES_IO_TCP_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>

#define JR_NO_OFFSET UINT64_MAX

/* What one end reads, or what it writes. It starts as zeros, with its count unknown. */
struct jr_tcp_direction {
    /* The same at both ends. Zero where there is to be no pairing. */
    _Atomic uint64_t route;
    /* Transfers begun, in the high half, and in progress, in the low. */
    _Atomic uint64_t transfers;
    /* `offset` holds only while `transfers` is this less one. */
    _Atomic uint64_t valid_at;
    _Atomic uint64_t offset;
};

struct jr_tcp_transfer {
    uint64_t ticket;
    /* The bytes that came before it, or JR_NO_OFFSET. */
    uint64_t offset;
};

/* `network` tells apart the loopback addresses of containers. */
uint64_t jr_tcp_route(const struct sockaddr *from, const struct sockaddr *to, uint64_t network);

/* For a socket that has moved no byte, and for one of which nothing is known. */
void jr_tcp_count_from_zero(struct jr_tcp_direction *direction);
void jr_tcp_forget(struct jr_tcp_direction *direction);

/* Asks the kernel for the count if it is unknown. */
struct jr_tcp_transfer jr_tcp_begin(struct jr_tcp_direction *direction, int socket, bool is_write);
/* Whether its offset was right. It may not be if another transfer ran at the same time. */
bool jr_tcp_end(struct jr_tcp_direction *direction, struct jr_tcp_transfer transfer,
                uint64_t bytes);

#endif
