/* Under the option `trigger`, whatever lasts past the limit makes the agent save a snapshot. */
#ifndef JR_AGENT_SOURCES_TRIGGER_TRIGGER_H
#define JR_AGENT_SOURCES_TRIGGER_TRIGGER_H

#include "agent/recording/state.h"

/* Each kind has keys of its own, which are unique among those that are open. */
enum jr_timed_kind {
    JR_TIMED_SPAN,
    JR_TIMED_REQUEST,
};

/*
 * For any thread. They take no lock, make no system call, and do nothing without the option. A
 * request may have waited before the agent saw it begin.
 */
void jr_trigger_begin(struct jr_recording *recording, enum jr_timed_kind kind, uint64_t key,
                      uint64_t waited_ns);
void jr_trigger_end(struct jr_recording *recording, enum jr_timed_kind kind, uint64_t key);

#endif
