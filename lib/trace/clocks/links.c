#include "trace/clocks/links.h"

#include "trace/messages/mailbox.h"
#include "trace/messages/routes.h"

#include <stdlib.h>

struct link_finder {
    jr_host_links *links;
    const jr_jvm_clocks *clocks;
    const struct jr_catalogue *catalogue;
    struct jr_mailbox mailbox;
    struct jr_routes routes;
    struct jr_map numbers; /* two hosts to their link, from 1 */
};

/* Whether `middle` lies between the others, on or above the line that joins them. */
static bool is_hidden(struct jr_transit first, struct jr_transit middle, struct jr_transit last)
{
    return first.sent <= middle.sent && middle.sent <= last.sent && first.sent < last.sent &&
           (middle.received - first.received) * (last.sent - first.sent) >=
               (last.received - first.received) * (middle.sent - first.sent);
}

static bool extend_hull(struct jr_host_link *link, struct jr_transit transit)
{
    while (link->transits.count >= 2 &&
           is_hidden(link->transits.items[link->transits.count - 2],
                     link->transits.items[link->transits.count - 1], transit))
        link->transits.count--;
    return JR_PUSH(link->transits, transit);
}

static uint32_t host_of(const struct link_finder *finder, uint32_t thread)
{
    return finder->clocks->items[finder->catalogue->threads.items[thread].jvm - 1].host;
}

static bool add_message(struct link_finder *finder, struct jr_message_end send,
                        struct jr_message_end receive)
{
    const struct jr_host_link link = {
        host_of(finder, send.thread), host_of(finder, receive.thread), {0}};
    if (link.from == link.to)
        return true;
    const uint64_t key = jr_map_pair(link.from, link.to);
    if (jr_map_get(&finder->numbers, key) == 0 &&
        !(JR_PUSH(*finder->links, link) && jr_map_set(&finder->numbers, key, finder->links->count)))
        return false;
    return extend_hull(&finder->links->items[jr_map_get(&finder->numbers, key) - 1],
                       (struct jr_transit){(double)send.time, (double)receive.time});
}

static bool add_socket_pair(void *finder, const struct jr_socket_pair *pair)
{
    return pair->is_reused ||
           add_message(finder, (struct jr_message_end){0, pair->write_time, pair->writer},
                       (struct jr_message_end){0, pair->read_time, pair->reader});
}

static bool take_event(struct link_finder *finder, const struct jr_event *event)
{
    if (event->kind == JR_EVENT_SOCKET_WRITE || event->kind == JR_EVENT_SOCKET_READ)
        return jr_routes_take(&finder->routes, event, 0);
    if (event->kind != JR_EVENT_SEND && event->kind != JR_EVENT_RECEIVE)
        return true;
    const struct jr_message_end own = {0, event->time, event->thread};
    struct jr_message_end other;
    if (!jr_mailbox_take(&finder->mailbox, event, &other))
        return jr_mailbox_leave(&finder->mailbox, event, 0);
    return event->kind == JR_EVENT_SEND ? add_message(finder, own, other)
                                        : add_message(finder, other, own);
}

bool jr_links_find(jr_host_links *links, struct jr_slice_source *messages,
                   const jr_jvm_clocks *clocks, const struct jr_catalogue *catalogue,
                   struct jr_error *error)
{
    struct link_finder finder = {.links = links, .clocks = clocks, .catalogue = catalogue};
    finder.routes = (struct jr_routes){catalogue, add_socket_pair, .context = &finder};
    struct jr_slice slice = {0};
    for (; !jr_failed(error) && messages->next(messages, &slice, error); jr_slice_clear(&slice))
        for (size_t i = 0; i < slice.events.count && !jr_failed(error); i++)
            if (!take_event(&finder, &slice.events.items[i]))
                jr_fail_memory(error);
    jr_slice_free(&slice);
    if (!jr_routes_close(&finder.routes))
        jr_fail_memory(error);
    jr_mailbox_empty(&finder.mailbox);
    jr_map_free(&finder.numbers);
    return !jr_failed(error);
}

void jr_links_free(jr_host_links *links)
{
    for (size_t i = 0; i < links->count; i++)
        free(links->items[i].transits.items);
    free(links->items);
}
