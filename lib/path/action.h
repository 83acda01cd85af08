/* What a thread did, on what, and where in the program. */
#ifndef JR_PATH_ACTION_H
#define JR_PATH_ACTION_H

#include "model/site.h"
#include "replay/replay.h"

/* Any id may be zero. */
struct jr_action {
    enum jr_activity activity;
    uint32_t lock;
    /* This name is the class of the lock or blocker, or the peer, path, statement or executor. */
    uint32_t object;
    uint32_t frame;
    struct jr_site site;
    bool is_query;    /* the object is a statement */
    bool is_inferred; /* the frame is that of an earlier wait */
};

/* A thread's latest query, which names the waits on a socket that lie within it. */
struct jr_query_in_progress {
    uint64_t start, end;
    uint32_t sql, frame;
    bool is_inferred;
};

static inline struct jr_query_in_progress jr_query_in_progress(const struct jr_event *query)
{
    return (struct jr_query_in_progress){query->time, jr_event_end(query),
                                         (uint32_t)query->query.sql, (uint32_t)query->query.frame,
                                         query->query.inferred != 0};
}

/* The action of a part of a wait, but for its site. */
struct jr_action jr_action_of_wait(const struct jr_wait *wait, enum jr_activity activity,
                                   const struct jr_query_in_progress *query);

/* The lock or the object, for the caller to free; NULL when out of memory. */
char *jr_action_detail(const struct jr_catalogue *catalogue, const struct jr_action *action);

/* As jr_site_of, but only a selected method will do. */
struct jr_site jr_selected_site(const struct jr_catalogue *catalogue,
                                const struct jr_selection *selection, uint32_t frame,
                                uint32_t traced_method);

/* Actions that read alike may still differ in their outer frames. */
static inline bool jr_actions_read_alike(const struct jr_action *a, const struct jr_action *b)
{
    return a->activity == b->activity && a->lock == b->lock && a->object == b->object &&
           jr_site_key(a->site) == jr_site_key(b->site);
}

/* Whether the activity is work, or the lack of a CPU for it, as opposed to a wait for something. */
static inline bool jr_is_work(enum jr_activity activity)
{
    return activity == JR_ACTIVITY_CPU || activity == JR_ACTIVITY_RUNNING ||
           activity == JR_ACTIVITY_READY || activity == JR_ACTIVITY_GC ||
           activity == JR_ACTIVITY_SAFEPOINT;
}

#endif
