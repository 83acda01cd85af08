#include "trace/messages/routes.h"

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

/* Between hosts, TCP leaves a pair of addresses unused for a minute after their connection. */
#define LARGEST_PLAIN_SKEW_NS (30 * JR_SECOND)

enum {
    MOST_BYTES = 16 << 20,
    /* A route drops newer ends, so that its old ones can find a peer whose clock is late. */
    MOST_WAITING_ENDS = 1 << 15,
    /* So many pairs on one connection are no accident. */
    CONVINCING_PAIRS = 4,
};

/* A write that waits for its read, or a read that may hold the first bytes of coming writes. */
struct end {
    uint64_t time, offset;
    uint64_t mark;
    uint32_t thread, bytes;
};

struct jr_route {
    uint64_t key;
    /* The reading end and the writing end are each a JVM and its socket, or zero. */
    uint64_t sockets[2];
    JR_ARRAY(struct end) ends;
    size_t first;
    bool holds_writes;
    /*
     * A read that comes before its write shows a wrong clock, or else belongs to an earlier
     * connection whose writer was not traced. The next connection's own reads would tell.
     */
    JR_ARRAY(struct jr_socket_pair) backward;
    bool is_reused;
    /* Two hosts use these addresses, as they may with 127.0.0.1. */
    bool is_ambiguous;
    bool has_paired_lately;
    UT_hash_handle hh;
};

static size_t size_of(const struct jr_route *route)
{
    return sizeof *route + route->ends.capacity * sizeof *route->ends.items +
           route->backward.capacity * sizeof *route->backward.items;
}

static bool release_backward(const struct jr_routes *routes, struct jr_route *route)
{
    bool has_memory = true;
    for (size_t i = 0; i < route->backward.count; i++) {
        const struct jr_socket_pair *pair = &route->backward.items[i];
        if (route->backward.count >= CONVINCING_PAIRS ||
            pair->write_time - pair->read_time <= LARGEST_PLAIN_SKEW_NS)
            has_memory &= routes->found(routes->context, pair);
    }
    route->backward.count = 0;
    return has_memory;
}

static bool pair_up(const struct jr_routes *routes, struct jr_route *route, const struct end *write,
                    const struct end *read)
{
    const struct jr_socket_pair pair = {write->time,   read->time,   write->mark,
                                        write->thread, read->thread, route->is_reused};
    route->has_paired_lately = true;
    if (read->time >= write->time)
        return routes->found(routes->context, &pair);
    return JR_PUSH(route->backward, pair) &&
           (route->backward.count < CONVINCING_PAIRS || release_backward(routes, route));
}

static const struct end *front(const struct jr_route *route, bool of_writes)
{
    return route->holds_writes == of_writes && route->first < route->ends.count
               ? &route->ends.items[route->first]
               : NULL;
}

static bool leave(struct jr_route *route, struct end end, bool is_write)
{
    route->holds_writes = is_write;
    JR_DROP_FRONT(route->ends, &route->first);
    return route->ends.count - route->first >= MOST_WAITING_ENDS || JR_PUSH(route->ends, end);
}

static bool take_write(const struct jr_routes *routes, struct jr_route *route, struct end write)
{
    const struct end *read;
    while ((read = front(route, false)) != NULL && read->offset + read->bytes <= write.offset)
        route->first++;
    if (read == NULL)
        return leave(route, write, true);
    return write.offset < read->offset || pair_up(routes, route, &write, read);
}

static bool take_read(const struct jr_routes *routes, struct jr_route *route, struct end read)
{
    const struct end *write;
    for (; (write = front(route, true)) != NULL && write->offset < read.offset + read.bytes;
         route->first++)
        if (write->offset >= read.offset && !pair_up(routes, route, write, &read))
            return false;
    return write != NULL || leave(route, read, false);
}

/* Also drops a write that sent nothing, if the record of that was lost. */
static void withdraw_from(struct jr_route *route, uint64_t offset)
{
    while (front(route, true) != NULL && route->ends.items[route->ends.count - 1].offset >= offset)
        route->ends.count--;
}

static void note_socket(const struct jr_routes *routes, struct jr_route *route, bool is_write,
                        uint32_t jvm, uint32_t inode)
{
    const uint64_t known = route->sockets[is_write];
    if (known != 0 && known != jr_map_pair(jvm, inode)) {
        const struct jr_jvm *jvms = routes->catalogue->jvms.items;
        route->is_ambiguous |= jvms[known >> 32].boot != jvms[jvm].boot;
        route->is_reused = true;
        route->sockets[!is_write] = route->backward.count = route->ends.count = route->first = 0;
    }
    route->sockets[is_write] = jr_map_pair(jvm, inode);
}

static struct jr_route *add(struct jr_routes *routes, struct jr_route *route)
{
    HASH_ADD(hh, routes->table, key, sizeof route->key, route);
    if (route->hh.tbl == NULL)
        return NULL;
    routes->bytes += size_of(route);
    return route;
}

static void free_route(struct jr_route *route)
{
    free(route->ends.items);
    free(route->backward.items);
    free(route);
}

/* The table is in order of age. A route that has paired since its last turn gets another. */
static bool drop_oldest(struct jr_routes *routes, bool may_stay)
{
    struct jr_route *route = routes->table;
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the first item has none before it */
    HASH_DEL(routes->table, route);
    routes->bytes -= size_of(route);
    const bool stays = may_stay && route->has_paired_lately;
    route->has_paired_lately = false;
    if (stays && add(routes, route) != NULL)
        return true;
    const bool has_memory = release_backward(routes, route) && !stays;
    free_route(route);
    return has_memory;
}

static struct jr_route *find_or_add(struct jr_routes *routes, uint64_t key)
{
    struct jr_route *route = NULL;
    HASH_FIND(hh, routes->table, &key, sizeof key, route);
    if (route != NULL || (route = calloc(1, sizeof *route)) == NULL)
        return route;
    route->key = key;
    if (add(routes, route) != NULL)
        return route;
    free_route(route);
    return NULL;
}

static bool take(const struct jr_routes *routes, struct jr_route *route,
                 const struct jr_event *event, uint64_t mark)
{
    const bool is_write = event->kind == JR_EVENT_SOCKET_WRITE;
    const struct end end = {event->time, event->socket_read.offset, mark, event->thread,
                            is_write ? 0 : (uint32_t)event->socket_read.bytes};
    note_socket(routes, route, is_write, routes->catalogue->threads.items[event->thread].jvm,
                (uint32_t)event->socket_read.socket);
    if (route->is_ambiguous)
        return true;
    if (!is_write)
        return take_read(routes, route, end);
    withdraw_from(route, end.offset);
    return event->socket_write.withdrawn != 0 || take_write(routes, route, end);
}

/* Both kinds of event begin with the same three fields. */
bool jr_routes_take(struct jr_routes *routes, const struct jr_event *event, uint64_t mark)
{
    if (event->socket_read.route == 0)
        return true;
    struct jr_route *route = find_or_add(routes, event->socket_read.route);
    if (route == NULL)
        return false;
    routes->bytes -= size_of(route);
    bool has_memory = take(routes, route, event, mark);
    routes->bytes += size_of(route);
    while (routes->bytes > MOST_BYTES && routes->table != NULL)
        has_memory &= drop_oldest(routes, true);
    return has_memory;
}

bool jr_routes_close(struct jr_routes *routes)
{
    bool has_memory = true;
    while (routes->table != NULL)
        has_memory &= drop_oldest(routes, false);
    return has_memory;
}
