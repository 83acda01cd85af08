/* A wait, as the replay hands it to every output. */
#ifndef JR_REPLAY_WAIT_H
#define JR_REPLAY_WAIT_H

#include "format/values.h"

#include <stdbool.h>
#include <stdint.h>

/* What ended a wait. Those from JR_ENDED_BY_RELEASE on have a waker. */
enum jr_wait_ending {
    JR_ENDED_BY_UNKNOWN,
    JR_ENDED_BY_TIMEOUT,
    JR_ENDED_BY_INTERRUPT,
    /* The lock's holder let it go. */
    JR_ENDED_BY_RELEASE,
    JR_ENDED_BY_NOTIFY,
    JR_ENDED_BY_UNPARK,
    /* The thread that it joined ended. */
    JR_ENDED_BY_JOIN,
    /* A peer wrote to the socket. */
    JR_ENDED_BY_WRITE,
    JR_ENDED_BY_MESSAGE,
    /* A task was handed to a thread that had none. */
    JR_ENDED_BY_TASK,
};

/*
 * A wait is a state other than Running, or an I/O operation. A park that lies within an operation,
 * as a virtual thread's does, is part of it. Any id may be zero.
 */
struct jr_wait {
    /* The wait includes the time that its thread then needed to get a CPU. */
    uint64_t start, end;
    /* The wait is at least that long: the trace, a gap or the window hides its true start or end.
     */
    bool starts_earlier, ends_later;

    /* The state is Running for an I/O operation. */
    enum jr_thread_state state;
    enum jr_io_operation operation;
    /* The activity is lock, wait, sleep, socket, file or idle. */
    enum jr_activity activity;
    uint32_t lock;
    /* This name is the class of the lock or of a park's blocker, or else the peer or path. */
    uint32_t object;
    /* The site is made from this stack and the innermost traced method: see model/site.h. */
    uint32_t frame, method;
    /* The stack, or the waker's, was not taken but repeats an earlier one. */
    bool is_inferred, is_waker_inferred;

    /* What follows is complete only when the wait has ended. */
    enum jr_wait_ending ending;
    uint32_t waker;
    /* This is when the waker acted. With no waker, it is when the thread was last seen blocked. */
    uint64_t woken_at;
    /* While a lock is awaited, these give the site of its present holder. */
    uint32_t waker_frame, waker_method;
    /* The thread that held the lock for the longest unbroken part of the wait, and that part. */
    uint32_t longest_holder;
    uint64_t longest_hold_start, longest_hold_end;
    /* The thread spent this much of the wait in the wait's own activity, within the window. */
    uint64_t blocked_ns;
};

static inline bool jr_wait_is_io(const struct jr_wait *wait)
{
    return wait->state == JR_RUNNING;
}

/* Waiting to get a lock is not the same as waiting on a monitor for a notify. */
static inline bool jr_wait_is_for_lock(const struct jr_wait *wait)
{
    return wait->lock != 0 && (wait->state == JR_BLOCKED || wait->state == JR_PARKED);
}

#endif
