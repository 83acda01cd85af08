/* Builds one thread's waits from its events. Only the replay uses this. */
#ifndef JR_REPLAY_WAITS_H
#define JR_REPLAY_WAITS_H

#include "model/catalogue.h"
#include "replay/wait.h"

/* A zeroed one has no wait. */
struct jr_thread_waits {
    /* A state's wait has the end UINT64_MAX while it lasts. */
    struct jr_wait state, io;
    /* An arrow of the same instant may still come to a state's wait that has just ended. */
    struct jr_wait ended;
    /* The PARK that comes before a STATE names the blocker. */
    uint32_t next_blocker;
    uint32_t holder;
    uint64_t hold_start;
};

/* `wait` has its start, state, activity, lock and method. */
void jr_waits_begin_state(struct jr_thread_waits *waits, const struct jr_catalogue *catalogue,
                          struct jr_wait wait, const struct jr_event *state);
/* The STATE begins a wait, or another holder's share of it. */
void jr_waits_begin_share(struct jr_thread_waits *waits, const struct jr_event *state);
/* Moves the state's wait to `ended`. */
void jr_waits_end_state(struct jr_thread_waits *waits, uint64_t time);
void jr_waits_begin_io(struct jr_thread_waits *waits, const struct jr_event *io, uint32_t method);

void jr_waits_take_activity(struct jr_thread_waits *waits, const struct jr_event *activity);
void jr_waits_take_wake(struct jr_thread_waits *waits, const struct jr_event *wake);
/* The arrow points to this thread. */
void jr_waits_take_arrow(struct jr_thread_waits *waits, const struct jr_catalogue *catalogue,
                         const struct jr_event *arrow);

/* Adds a stretch of one activity to the wait that it lies in. */
static inline void jr_wait_add_stretch(struct jr_wait *wait, enum jr_activity activity,
                                       uint64_t start, uint64_t end)
{
    if (activity != wait->activity)
        return;
    wait->blocked_ns += end - start;
    /* A monitor's hand-off comes before the last stretch, and does not tell when it was let go. */
    if (wait->waker == 0 || wait->state == JR_BLOCKED)
        wait->woken_at = end;
}

#endif
