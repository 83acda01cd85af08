/* Notices, on the agent's thread, that threads have come to wait for one another in a cycle. */
#ifndef JR_AGENT_SOURCES_TRIGGER_DEADLOCKS_H
#define JR_AGENT_SOURCES_TRIGGER_DEADLOCKS_H

#include "agent/recording/state.h"

/* A zeroed one knows of none. A cycle goes by the lowest Java id in it. */
struct jr_deadlocks {
    uint32_t ticks;
    /* The cycles that the last search found, each with one of the states in deadlocks.c. */
    struct jr_map cycles;
};

/* At each tick: whether there is a cycle that has lasted, and has not been accepted. */
bool jr_deadlocks_have_new(struct jr_deadlocks *deadlocks, struct jr_recording *recording);
void jr_deadlocks_accept(struct jr_deadlocks *deadlocks);
void jr_deadlocks_free(struct jr_deadlocks *deadlocks);

#endif
