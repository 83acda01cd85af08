#include "replay/edges.h"

#include <stdlib.h>

static uint64_t edge_key(uint32_t thread, const struct jr_wait *wait, bool is_at_end)
{
    return jr_map_pair(thread, 2U * jr_wait_is_io(wait) + is_at_end);
}

void jr_edge_waits_complete(const struct jr_edge_waits *edges, uint32_t thread,
                            struct jr_wait *wait)
{
    const uint64_t place = wait->start == edges->window->from
                               ? jr_map_get(&edges->places, edge_key(thread, wait, false))
                           : wait->end == edges->window->to
                               ? jr_map_get(&edges->places, edge_key(thread, wait, true))
                               : 0;
    if (place == 0)
        return;
    const struct jr_wait part = *wait;
    *wait = edges->all.items[place - 1];
    wait->method = part.method;
    wait->blocked_ns = part.blocked_ns;
}

static void keep_edge_wait(struct jr_sink *sink, struct jr_live_thread *thread,
                           const struct jr_wait *wait)
{
    struct jr_edge_waits *edges = (struct jr_edge_waits *)sink;
    const bool is_at_start = wait->start <= edges->window->from && wait->end > edges->window->from;
    const bool is_at_end = wait->start < edges->window->to && wait->end >= edges->window->to;
    if ((is_at_start || is_at_end) &&
        !(JR_PUSH(edges->all, *wait) &&
          jr_map_set(&edges->places, edge_key(thread->id, wait, !is_at_start), edges->all.count)))
        jr_fail_memory(edges->error);
}

void jr_edge_waits_open(struct jr_edge_waits *edges, const struct jr_selection *window,
                        struct jr_error *error)
{
    *edges = (struct jr_edge_waits){{.wait_end = keep_edge_wait}, window, error, {0}, {0}};
}

void jr_edge_waits_free(struct jr_edge_waits *edges)
{
    free(edges->all.items);
    jr_map_free(&edges->places);
}
