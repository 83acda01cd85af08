/* Turns a sealed slice into a flow. */
#ifndef JR_STAGES_WALK_H
#define JR_STAGES_WALK_H

#include "base/heap.h"
#include "model/slice.h"

/* A zeroed walk is ready to start, and can be started again. */
struct jr_walk {
    const struct jr_slice *slice;
    struct jr_flow *flow;
    size_t next_event;
    JR_ARRAY(uint32_t) delivered; /* by run */
    jr_heap next_calls;
};

/* False when out of memory. */
bool jr_walk_start(struct jr_walk *walk, const struct jr_slice *slice, struct jr_flow *flow);

/* Delivers the next event, after those of its thread's calls that precede it. */
void jr_walk_event(struct jr_walk *walk);
/* Delivers one thread's calls that are earlier than `time`. */
void jr_walk_thread(struct jr_walk *walk, uint32_t thread, uint64_t time);
/* Delivers everything earlier than `time`. */
void jr_walk_until(struct jr_walk *walk, uint64_t time);

/*
 * Delivers a whole slice with calls in time order too. At equal times, events and the calls that
 * they follow go first, then the other calls by thread id. False when out of memory.
 */
bool jr_walk_ordered(struct jr_walk *walk, const struct jr_slice *slice, struct jr_flow *flow);

void jr_walk_free(struct jr_walk *walk);

#endif
