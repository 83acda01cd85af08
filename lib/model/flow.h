/* How calls and events pass from one stage of reading to the next. */
#ifndef JR_MODEL_FLOW_H
#define JR_MODEL_FLOW_H

#include "format/event.h"

/* Steps under this are exits (enum jr_exit); the rest enter method `step - JR_STEP_ENTRY`. */
enum {
    JR_STEP_ENTRY = JR_EXIT_OPEN + 1
};

/* A call's entry or its exit. */
struct jr_call {
    uint64_t time;
    uint32_t step;
    uint32_t receiver;
};

static inline bool jr_call_is_entry(const struct jr_call *call)
{
    return call->step >= JR_STEP_ENTRY;
}

static inline size_t jr_count_entries(const struct jr_call *calls, size_t count)
{
    size_t entries = 0;
    for (size_t i = 0; i < count; i++)
        entries += jr_call_is_entry(&calls[i]);
    return entries;
}

/*
 * Events come in time order. Each thread's calls come in their true order with its events, but
 * between two `advance`s one thread's calls may run ahead of another's.
 * A stage that fails says so in the jr_error that it was given, and ignores the rest.
 */
struct jr_flow {
    void (*calls)(struct jr_flow *flow, uint32_t thread, const struct jr_call *calls, size_t count);
    void (*event)(struct jr_flow *flow, const struct jr_event *event);
    /* Everything earlier than `time` has come. */
    void (*advance)(struct jr_flow *flow, uint64_t time);
    /* Everything still open ends at `time`: the trace, the window or an intact stretch is over. */
    void (*cut)(struct jr_flow *flow, uint64_t time);
};

static inline void jr_flow_ignore_time(struct jr_flow *flow, uint64_t time)
{
    (void)flow;
    (void)time;
}

#endif
