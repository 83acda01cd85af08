/*
 * Pairs each TCP write with the read that got its first byte. A route is one direction between two
 * addresses. It may serve one connection after another, which the ends' sockets tell apart.
 */
#ifndef JR_TRACE_MESSAGES_ROUTES_H
#define JR_TRACE_MESSAGES_ROUTES_H

#include "model/catalogue.h"

struct jr_socket_pair {
    uint64_t write_time, read_time;
    uint64_t mark; /* the user's own, given with the write */
    uint32_t writer, reader;
    /* The route has served another connection, so this pair rests on the clocks being right. */
    bool is_reused;
};

/* Set the first three, and zero the rest. Its memory is bounded: what does not fit is not paired.
 */
struct jr_routes {
    const struct jr_catalogue *catalogue;
    /* Some pairs come long after their events. False when out of memory. */
    bool (*found)(void *context, const struct jr_socket_pair *pair);
    void *context;

    struct jr_route *table;
    size_t bytes;
};

/* Takes a SOCKET_WRITE or a SOCKET_READ. These are false when out of memory. */
bool jr_routes_take(struct jr_routes *routes, const struct jr_event *event, uint64_t mark);
/* Gives the last pairs, and frees everything. */
bool jr_routes_close(struct jr_routes *routes);

#endif
