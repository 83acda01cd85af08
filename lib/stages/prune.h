/*
 * A stage that drops short calls. Only a call's exit tells its length, so the stage delays the
 * whole flow by the threshold.
 */
#ifndef JR_STAGES_PRUNE_H
#define JR_STAGES_PRUNE_H

#include "base/slots.h"
#include "model/catalogue.h"
#include "model/slice.h"

struct jr_threshold {
    uint64_t duration;
    /* Each JVM's own min_duration applies, and `duration` is the longest of those. */
    bool is_per_jvm;
};

struct jr_pruner {
    struct jr_flow flow;
    struct jr_flow *next;
    const struct jr_catalogue *catalogue;
    struct jr_error *error;
    struct jr_threshold threshold;
    uint64_t *dropped_calls;
    jr_slots threads;
    JR_ARRAY(uint32_t) busy; /* the threads that have something held */
    jr_events events;        /* held from `released_events` on; each owns its text */
    size_t released_events;
    uint64_t forgotten_events; /* how many were held before events.items[0] */
};

/*
 * `dropped_calls` is by JVM, and is added to.
 * Returns the flow to feed, which is `next` itself if there is nothing to drop.
 */
struct jr_flow *jr_pruner_init(struct jr_pruner *pruner, const struct jr_catalogue *catalogue,
                               struct jr_threshold threshold, uint64_t *dropped_calls,
                               struct jr_flow *next, struct jr_error *error);
void jr_pruner_free(struct jr_pruner *pruner);

#endif
