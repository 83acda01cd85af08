/* A stage that drops short calls. It holds the flow back until each call has proved itself. */
#ifndef JR_STAGES_PRUNE_H
#define JR_STAGES_PRUNE_H

#include "base/slots.h"
#include "model/catalogue.h"
#include "model/slice.h"

struct jr_pruner {
    struct jr_flow flow;
    struct jr_flow *next;
    const struct jr_catalogue *catalogue;
    struct jr_error *error;
    uint64_t min_duration;
    uint64_t delay;
    uint64_t *dropped_calls;
    jr_slots threads;
    JR_ARRAY(uint32_t) busy; /* the threads that have something held */
    jr_events events;        /* held from `released_events` on; each owns its text */
    size_t released_events;
};

/*
 * With a `min_duration` of zero, each JVM's own applies. `dropped_calls` is by JVM, and is added
 * to. Returns the flow to feed, which is `next` itself if there is nothing to drop.
 */
struct jr_flow *jr_pruner_init(struct jr_pruner *pruner, const struct jr_catalogue *catalogue,
                               uint64_t min_duration, uint64_t *dropped_calls, struct jr_flow *next,
                               struct jr_error *error);
void jr_pruner_free(struct jr_pruner *pruner);

#endif
