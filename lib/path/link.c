#include "path/link.h"

#include "base/hash.h"

static bool are_equal(const struct jr_link *a, const struct jr_link *b)
{
    return a->parent == b->parent && a->thread == b->thread && a->route == b->route &&
           a->via == b->via && a->first_via == b->first_via && a->contention == b->contention &&
           a->is_earlier == b->is_earlier && a->wait.frame == b->wait.frame &&
           a->wait.is_inferred == b->wait.is_inferred && jr_actions_read_alike(&a->wait, &b->wait);
}

uint32_t jr_link_add(struct jr_link_table *table, struct jr_link link)
{
    uint64_t hash = jr_digest(link.via, jr_map_pair(link.parent, link.thread));
    hash = jr_digest(hash, jr_map_pair(link.wait.frame, link.wait.lock));
    hash = jr_digest(jr_digest(hash, jr_map_pair(link.route, link.wait.object)),
                     jr_site_key(link.wait.site));
    uint64_t id = 0;
    JR_MAP_SEARCH(&table->ids, hash, id, are_equal(&table->links->items[id], &link));
    if (id != 0)
        return (uint32_t)id;
    id = table->links->count;
    if (JR_PUSH(*table->links, link) && jr_map_set(&table->ids, hash, id))
        return (uint32_t)id;
    jr_fail_memory(table->error);
    return 0;
}

/* Threads that queue for one lock, or meet at one barrier, would otherwise each add a link. */
static bool have_one_shape(const struct jr_link *link, enum jr_via via,
                           const struct jr_action *wait)
{
    if (link->first_via != via || link->wait.activity != wait->activity)
        return false;
    return (wait->lock != 0 && link->wait.lock == wait->lock) ||
           (wait->site.method != 0 && link->wait.object == wait->object &&
            jr_site_key(link->wait.site) == jr_site_key(wait->site));
}

uint32_t jr_link_replace(struct jr_link_table *table, uint32_t replaced, uint32_t thread,
                         enum jr_via via)
{
    struct jr_link link = table->links->items[replaced];
    link.thread = thread;
    link.via = via;
    link.is_earlier = true;
    return jr_link_add(table, link);
}

uint32_t jr_link_extend(struct jr_link_table *table, struct jr_link link, bool is_contention)
{
    const struct jr_link *links = table->links->items;
    const bool is_queue = jr_via_is_queue(link.via);
    for (uint32_t id = link.parent; id != 0 && !is_queue; id = links[id].parent) {
        if (!have_one_shape(&links[id], link.via, &link.wait))
            continue;
        struct jr_link earlier = links[id];
        earlier.thread = link.thread;
        earlier.via = link.via;
        earlier.route = link.route;
        earlier.is_earlier = false;
        return jr_link_add(table, earlier);
    }
    const struct jr_link parent = links[link.parent];
    link.first_via = link.via;
    link.contention = is_queue ? link.via : is_contention ? JR_VIA_LOCK : parent.contention;
    link.depth = parent.depth + 1;
    if (parent.depth >= JR_MOST_LINKS && !is_queue) {
        link.parent = jr_link_replace(table, parent.parent, parent.thread, JR_VIA_TASK);
        link.depth = parent.depth;
    }
    return jr_link_add(table, link);
}
