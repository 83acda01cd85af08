/* What the sources of waits keep about each thread. */
#ifndef JR_AGENT_RECORDING_WAITING_H
#define JR_AGENT_RECORDING_WAITING_H

#include "agent/jvm/jvm.h"
#include "format/event.h"

/* Only the thread itself uses this. */
struct jr_wait {
    /* The event that began it: WAIT, PARK or SLEEP. Zero while there is none. */
    enum jr_event_kind kind;
    /* The monitor that it is trying to enter. */
    uint32_t blocked_on;
    /* Of a park or sleep, on the monotonic clock. */
    uint64_t deadline;
    /* The virtual thread whose end it awaits. */
    uint64_t joined;
    /* Since it last left a synchronizer's queue. */
    bool has_parked;

    /* In Object.wait: whether the return will be seen, and when and why the JVM woke it. */
    bool sees_return;
    enum jr_wake_cause cause;
    uint64_t woken_at;
};

/* A wait whose lock the sampler may read. It has one of three ways to the lock. */
struct jr_watch {
    uint32_t lock; /* zero unless listed */
    uint32_t ticks;
    const uint8_t *monitor;
    jobject synchronizer;                  /* a global reference */
    const struct jr_java_thread *platform; /* what runs a thread that is in Object.wait */
    uint64_t holder;                       /* as last read */
    struct jr_java_thread *prev;
    struct jr_java_thread *next;
};

#endif
