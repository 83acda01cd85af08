/* What the program's threads share with the thread that samples their stacks. */
#ifndef JR_AGENT_STACKS_STATE_H
#define JR_AGENT_STACKS_STATE_H

#include "agent/recording/thread.h"
#include "base/units.h"

#include <semaphore.h>

/* A little under a millisecond, so that a sleep of one is never too short. */
#define JR_LONG_WAIT_NS (900 * JR_MICROSECOND)
#define JR_ALARM_ARMED UINT64_MAX

/* Times are on the monotonic clock. */
struct jr_thread_stacks {
    /* When its wait began; zero while it is in none. */
    _Atomic uint64_t since;
    _Atomic bool wants_lock;
    /* The rest is for the thread itself. The lock that it is in Object.wait on. */
    uint32_t monitor;
    /* Tells one lock, blocker or length of sleep from another. */
    uint64_t awaited;
    struct jr_routine *routines;
};

/* The threads in Object.wait on some monitors, and since when there have been any. */
struct jr_wait_set {
    _Atomic uint32_t count;
    _Atomic uint64_t since;
};

struct jr_stacks {
    /* By lock id. Locks may share one, which at worst takes a stack for nothing. */
    struct jr_wait_set wait_sets[1024];
    /* By frame id: a stack that has been routine, or its complement if it has shared a place. */
    _Atomic uint32_t routine_frames[1024];
    /* When the budgets will have covered the stacks taken so far, and how many each has saved. */
    _Atomic uint64_t paid_until, routine_paid_until;
    _Atomic uint64_t skipped, inferred;
    /*
     * A holder may be gone by the next sample. So while this is JR_ALARM_ARMED, a thread that must
     * wait for a lock puts its Java id here, and wakes the sampler.
     */
    _Atomic uint64_t alarm;
    sem_t wake_up;
};

static inline struct jr_thread_stacks *jr_thread_stacks_of(struct jr_java_thread *thread)
{
    return jr_source_thread_state(thread, JR_SOURCE_stacks);
}

#endif
