/* Finds what some changes name in a graph. */
#ifndef JR_GAINS_SCENARIO_H
#define JR_GAINS_SCENARIO_H

#include "gains/change.h"
#include "gains/simulation.h"

/* Each mask has a bit for each change that applies. */
struct jr_matched_changes {
    struct jr_scenario scenario;
    const struct jr_change *changes;
    uint32_t *call_masks, *frame_masks, *name_masks;
    uint32_t pause_mask;
    uint32_t *capacities;
    /* These changes have named something that took time. */
    uint32_t used;
};

/* Free the result even after a failure, which the graph's error has. */
bool jr_changes_match(struct jr_matched_changes *matched, const struct jr_graph *graph,
                      const struct jr_change *changes, size_t count);
void jr_matched_changes_free(struct jr_matched_changes *matched);

/* Whether making a method faster would shorten this demand, were it within the method. */
static inline bool jr_is_own_doing(const struct jr_demand *demand)
{
    return demand->kind != JR_DEMAND_PAUSE && demand->activity != JR_ACTIVITY_LOCK &&
           demand->activity != JR_ACTIVITY_WAIT && demand->activity != JR_ACTIVITY_IDLE;
}

/* Whether pool:GLOB=THREADS can name the resource. */
static inline bool jr_is_pool(const struct jr_resource *resource)
{
    return resource->executor != 0 && !resource->is_loop;
}

#endif
