/* The chain of threads by which a path came to one of its steps. */
#ifndef JR_PATH_LINK_H
#define JR_PATH_LINK_H

#include "path/action.h"

/* How a path came to a thread. */
enum jr_via {
    JR_VIA_NOTHING, /* it is the execution's own */
    JR_VIA_LOCK,
    JR_VIA_WAKE,
    JR_VIA_JOIN,
    JR_VIA_TASK,
    JR_VIA_SOCKET,
    JR_VIA_MESSAGE,
    JR_VIA_QUEUE,
    JR_VIA_LOOP,
    JR_VIA_CARRIER,
    JR_VIA_SAFEPOINT,
};

static inline const char *jr_via_name(enum jr_via via)
{
    static const char *const names[] = {"",        "lock",  "wake", "join",    "task",     "socket",
                                        "message", "queue", "loop", "carrier", "safepoint"};
    return names[via];
}

/* Whether the path went to what a worker, a loop or a carrier did while it was needed. */
static inline bool jr_via_is_queue(enum jr_via via)
{
    return via == JR_VIA_QUEUE || via == JR_VIA_LOOP || via == JR_VIA_CARRIER;
}

enum {
    /* A longer chain keeps its start and its end. A queue may come after these. */
    JR_MOST_LINKS = 8
};

struct jr_link {
    uint32_t parent; /* an earlier link; zero for the execution itself */
    uint32_t thread;
    enum jr_via via;
    /* This is how the parent's wait was left, which differs from `via` for earlier work. */
    enum jr_via first_via;
    /* This is the chain's last contention, JR_VIA_LOCK for any but a queue; or JR_VIA_NOTHING. */
    enum jr_via contention;
    uint32_t depth;
    uint32_t route; /* of another request that the thread worked for when it ended the wait */
    /* The thread did not end the parent's wait, but did earlier work towards that. */
    bool is_earlier;
    /* This is the parent's wait. For a queue, its object is the executor. */
    struct jr_action wait;
};

/* The first is blank. */
typedef JR_ARRAY(struct jr_link) jr_links;

/* Makes links, so that equal ones are one and no chain grows long. */
struct jr_link_table {
    jr_links *links;
    struct jr_map ids;
    struct jr_error *error;
};

/* These give zero after failing the error. This one takes the link as it is. */
uint32_t jr_link_add(struct jr_link_table *table, struct jr_link link);
/*
 * Adds a link through a wait, of which it takes the parent, thread, via, route and wait. The link
 * takes the place of an earlier one of the same shape.
 */
uint32_t jr_link_extend(struct jr_link_table *table, struct jr_link link, bool is_contention);
/* A link in the place of another, whose thread got its work from this one. */
uint32_t jr_link_replace(struct jr_link_table *table, uint32_t replaced, uint32_t thread,
                         enum jr_via via);

#endif
