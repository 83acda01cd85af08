/* A stretch of time in memory: a run of calls for each active thread, and the other events. */
#ifndef JR_MODEL_SLICE_H
#define JR_MODEL_SLICE_H

#include "base/array.h"
#include "base/error.h"
#include "base/map.h"
#include "model/flow.h"

struct jr_run {
    uint32_t thread;
    uint32_t first; /* in the slice's calls, once sealed */
    uint32_t count;
};

typedef JR_ARRAY(struct jr_call) jr_calls;
typedef JR_ARRAY(struct jr_event) jr_events;

/* A zeroed slice is empty. Add to it in each thread's order, seal it, read it, clear it. */
struct jr_slice {
    /* Nothing in it is later than this, and nothing after it is earlier. */
    uint64_t end;
    /* It is empty, and stands for damage: everything open ends at `end`. */
    bool is_gap;
    JR_ARRAY(struct jr_run) runs;
    jr_calls calls;
    jr_events events; /* in time order */
    /* What was skipped in a merged file's section. */
    struct jr_unknown unknown;

    struct jr_map run_of;              /* thread to run number, from 1 */
    JR_ARRAY(struct jr_run) additions; /* in the order made; `thread` is a run's index */
    jr_calls spare;
    jr_bytes text;
};

/* These fail only when out of memory. */
struct jr_call *jr_slice_extend(struct jr_slice *slice, uint32_t thread, size_t count);
bool jr_slice_add_calls(struct jr_slice *slice, uint32_t thread, const struct jr_call *calls,
                        size_t count);
/*
 * Gives a thread calls that were written straight into `calls.items`, in any order of threads.
 * Together the claims must cover a stretch from its start, and no other calls may be added.
 */
bool jr_slice_claim(struct jr_slice *slice, uint32_t thread, size_t first, size_t count);
/* Copies its text, and places it after the thread's calls so far. */
bool jr_slice_add_event(struct jr_slice *slice, const struct jr_event *event);
bool jr_slice_seal(struct jr_slice *slice);

/* For a sealed slice: orders the events of each instant by thread, and each thread's as they were.
 */
bool jr_slice_order_by_thread(struct jr_slice *slice);

/* NULL if the thread has no calls here. */
static inline struct jr_run *jr_slice_run(const struct jr_slice *slice, uint32_t thread)
{
    const uint64_t number = jr_map_get(&slice->run_of, thread);
    return number == 0 ? NULL : &slice->runs.items[number - 1];
}

/* How many of a run's calls are earlier than `time`. */
uint32_t jr_calls_before(const struct jr_slice *slice, const struct jr_run *run, uint64_t time);

void jr_slice_clear(struct jr_slice *slice);
void jr_slice_free(struct jr_slice *slice);

/* A flow that adds to a slice. Its user may replace `advance` and `cut`, which only set the end. */
struct jr_gatherer {
    struct jr_flow flow;
    struct jr_slice *slice;
    struct jr_error *error;
};

struct jr_gatherer jr_gather(struct jr_slice *slice, struct jr_error *error);

#endif
