/* Thread states, each lock wait's split among the threads that held the lock, and deadlocks. */
#ifndef JR_TRACE_RESOLVE_STATES_H
#define JR_TRACE_RESOLVE_STATES_H

#include "trace/resolve/stage.h"

struct thread_state {
    enum jr_thread_state state;
    uint32_t lock;
    uint32_t holder;   /* of `lock`, or zero if unknown */
    uint32_t notifier; /* that moved the thread from the lock's wait set to its queue */
    bool is_timed;
    bool shows_wake; /* see jr_show_wake */
    uint64_t since;
};

static inline const struct thread_state *jr_state_of(const struct resolved_thread *thread)
{
    return (const struct thread_state *)thread->states;
}

static inline bool jr_is_contending(const struct thread_state *state)
{
    return state->lock != 0 && (state->state == JR_BLOCKED || state->state == JR_PARKED);
}

void jr_set_state(struct jr_resolver *resolver, struct resolved_thread *thread,
                  struct thread_state state);
void jr_set_holder(struct jr_resolver *resolver, uint32_t lock, uint32_t holder);
/* The thread that has been longest in the lock's wait set, or NULL. */
struct resolved_thread *jr_first_waiter(const struct jr_resolver *resolver, uint32_t lock);
void jr_leave_queue(struct jr_resolver *resolver, struct resolved_thread *thread);
/* Says that a waiter has been woken and has yet to run, or that this is no longer so. */
void jr_show_wake(struct jr_resolver *resolver, struct resolved_thread *thread, bool is_woken);

#endif
