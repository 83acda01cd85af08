/* The thread, lock and stack state machines. Every output is a sink of this one replay. */
#ifndef JR_REPLAY_REPLAY_H
#define JR_REPLAY_REPLAY_H

#include "replay/sink.h"
#include "trace/trace.h"

/*
 * Reads the trace once for all the sinks, which hear of each thing in the order of the list. Damage
 * is no failure: see jr_trace_damage.
 */
bool jr_replay_all(struct jr_trace *trace, struct jr_selection *selection,
                   struct jr_sink *const *sinks, size_t count, struct jr_error *error);

static inline bool jr_replay(struct jr_trace *trace, struct jr_selection *selection,
                             struct jr_sink *sink, struct jr_error *error)
{
    return jr_replay_all(trace, selection, &sink, 1, error);
}

#endif
