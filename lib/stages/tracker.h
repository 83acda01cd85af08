/*
 * Follows a flow, and keeps what is open in it: threads, calls, states, spans, requests and
 * the latest values. A window or a checkpoint begins by restating those.
 */
#ifndef JR_STAGES_TRACKER_H
#define JR_STAGES_TRACKER_H

#include "base/slots.h"
#include "model/request.h"
#include "model/slice.h"

struct jr_tracker {
    struct jr_flow flow;
    const struct jr_catalogue *catalogue;
    struct jr_error *error;
    jr_slots threads;
    size_t thread_count;
    jr_events spans; /* in the order of their starts; some may be over */
    size_t spans_to_sweep;
    jr_events values;
    struct jr_map value_places;
    struct jr_map objects; /* system thread and object to class name, plus one */
    struct jr_open_requests requests;
    size_t frame_count;
};

void jr_tracker_init(struct jr_tracker *tracker, const struct jr_catalogue *catalogue,
                     struct jr_error *error);

/* About how many calls and events jr_tracker_restate would send. */
size_t jr_tracker_size(const struct jr_tracker *tracker);

/* Sends everything that is open as if it began at `time`, in an order that depends on it alone. */
void jr_tracker_restate(struct jr_tracker *tracker, uint64_t time, struct jr_flow *flow);

/* Leaves it empty and ready for use. */
void jr_tracker_free(struct jr_tracker *tracker);

#endif
