/* What a thread did, and where in the program. */
#ifndef JR_PATH_DEED_H
#define JR_PATH_DEED_H

#include "model/site.h"
#include "replay/replay.h"

/* Any id may be zero. */
struct jr_deed {
    enum jr_activity activity;
    uint32_t lock;
    uint32_t name; /* with no lock: the peer, path or executor, or the class of what it awaited */
    uint32_t frame;
    struct jr_site site;
};

/* The lock, peer, path or executor. For the caller to free; NULL when out of memory. */
char *jr_deed_detail(const struct jr_catalogue *catalogue, const struct jr_deed *deed);

/* As jr_site_of, but only a selected method will do, which `traced_method` must be. */
struct jr_site jr_selected_site(const struct jr_catalogue *catalogue,
                                const struct jr_selection *selection, uint32_t frame,
                                uint32_t traced_method);

uint64_t jr_deed_hash(uint64_t digest, const struct jr_deed *deed);

/* They may still differ in their outer frames. */
static inline bool jr_deeds_read_alike(const struct jr_deed *a, const struct jr_deed *b)
{
    return a->activity == b->activity && a->lock == b->lock && a->name == b->name &&
           jr_site_key(a->site) == jr_site_key(b->site);
}

/* Whether the activity is work, or the lack of a CPU for it, as opposed to a wait for something. */
static inline bool jr_is_work(enum jr_activity activity)
{
    return activity == JR_ACTIVITY_CPU || activity == JR_ACTIVITY_RUNNING ||
           activity == JR_ACTIVITY_READY || activity == JR_ACTIVITY_GC;
}

#endif
