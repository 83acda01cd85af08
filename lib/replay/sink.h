/* What an output sees of the replay. */
#ifndef JR_REPLAY_SINK_H
#define JR_REPLAY_SINK_H

#include "filter/filter.h"
#include "model/activity.h"
#include "model/call_values.h"
#include "model/request.h"
#include "replay/wait.h"

struct jr_frame {
    uint64_t start;
    uint64_t child_ns; /* in the calls that it made and that have ended */
    uint64_t *marks;   /* see jr_call_mark */
    uint32_t method;
    uint32_t receiver; /* an object of the thread's JVM, or zero */
};

/* A thread between `thread_begin` and `thread_end`. */
struct jr_live_thread {
    uint32_t id;
    uint32_t depth;
    uint64_t calls;          /* entered since it began */
    struct jr_frame *frames; /* outermost first; they may move between callbacks */
    jr_call_values values;   /* of those calls; the innermost has all its own at `leave` */
    enum jr_thread_state state;
    uint64_t state_since;
    /* What it is Blocked, Waiting or Parked on, if known. */
    uint32_t lock;
    /* A lock wait has a share for each holder. These are the present one's; zero is unknown. */
    uint32_t holder, holder_method;
    uint64_t share_since;
    bool share_continues; /* an earlier share was part of the same wait */
    bool begins_again;    /* after damage, so a count of threads has it already */

    /* The thread works for the request with this id in its JVM, and this route; or for none. */
    uint64_t request;
    uint32_t route;
    uint64_t request_since;

    bool has_cpu; /* its JVM recorded that group */
    enum jr_activity activity;
    uint64_t activity_since; /* the start of the present stretch: see `activity_end` */
    /* The present stretch lies in this wait, which is not finished yet; NULL if there is none. */
    const struct jr_wait *current_wait;
};

/* Waiting to get a lock, as opposed to waiting on a monitor for a notify. */
static inline bool jr_in_lock_wait(const struct jr_live_thread *thread)
{
    return thread->lock != 0 && (thread->state == JR_BLOCKED || thread->state == JR_PARKED);
}

/* Running, and on a CPU for all that the trace can tell. Calls end no stretch of this kind. */
static inline bool jr_runs_freely(const struct jr_live_thread *thread)
{
    return thread->state == JR_RUNNING &&
           thread->activity == (thread->has_cpu ? JR_ACTIVITY_CPU : JR_ACTIVITY_RUNNING);
}

/* Its innermost open method, or zero. */
static inline uint32_t jr_innermost(const struct jr_live_thread *thread)
{
    return thread->depth == 0 ? 0 : thread->frames[thread->depth - 1].method;
}

/*
 * Embed this first in a struct of your own. Any callback may be NULL; to stop early, fail the
 * jr_error that was given to jr_replay.
 *
 * Everything is balanced, and clipped to the window: a thread's states tile its life, and its
 * calls nest and end before it does. After damage a thread may begin again. System threads never
 * begin. All but `enter`, `leave`, `activity_end` and `wait_end` always come in time order.
 */
struct jr_sink {
    /* Whether calls, too, must come in time order across threads. It costs some speed. */
    bool ordered;
    /* The size of the sink's own state for each live thread: see jr_thread_state_of. */
    size_t thread_state_size;
    /* Whether the sink keeps a number for each open call: see jr_call_mark. */
    bool marks_calls;
    /*
     * Whether `wait_end` must give the true start, end and waker of a wait that the window cuts.
     * That costs a reading of the whole trace, which has to be rewindable.
     */
    bool wants_whole_waits;
    /* `leave` is spared the shorter calls that have no values. The sink may raise it as it goes. */
    uint64_t shortest_call;

    void (*thread_begin)(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time);
    /* It outlives the trace or the window; nothing of it has been closed yet. */
    void (*thread_open_at_end)(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time);
    void (*thread_end)(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time);

    /* In both, `frame` is the thread's innermost; frame[-1] is its caller if depth > 1. */
    void (*enter)(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame);
    void (*leave)(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame,
                  uint64_t time, enum jr_exit how);

    void (*state_begin)(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time);
    void (*state_end)(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time);
    /* One holder's share of a lock wait is over. The last comes just before `state_end`. */
    void (*share_end)(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time);
    /*
     * A stretch of one activity is over. Stretches tile a thread's life, and none is empty. Within
     * one, the thread's state, lock and holder stay the same, and the callback sees them. So does
     * its stack, unless jr_runs_freely. The next stretch may thus have the same activity.
     */
    void (*activity_end)(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time);

    /*
     * A wait is over, and all that ended it has come. Waits come in the order of their ends, a
     * little after them, so the thread may have moved on. None is empty.
     */
    void (*wait_end)(struct jr_sink *sink, struct jr_live_thread *thread,
                     const struct jr_wait *wait);

    /* The thread stops working for its `request`. */
    void (*work_end)(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time);
    /*
     * A request that began on a selected thread is over, or the window is. A query comes as an
     * event, finished like any span, and before the end of its request.
     */
    void (*request_end)(struct jr_sink *sink, const struct jr_request *request);
    /* One such request has made another. Each keeps its address until its `request_end`. */
    void (*request_made)(struct jr_sink *sink, const struct jr_request *caller,
                         const struct jr_request *request);

    /*
     * Each event of JR_RECORDS, after it has taken effect (THREAD_END: before). `thread` is NULL if
     * the event's thread is not live, as a system thread never is. Spans and arrows come once, at
     * their start, with their duration; an arrow comes only if both its ends are selected.
     * A window opens with the spans in progress, the latest HEAP and PROBE_SET values and an
     * OBJECT for each live object. Ids are in range and enumerated values have a jr_value_name,
     * but any id may be zero.
     */
    void (*event)(struct jr_sink *sink, struct jr_live_thread *thread,
                  const struct jr_event *event);

    /* The replay sets these two. */
    size_t thread_state_offset, mark_index;
};

/* The state is zeroed before `thread_begin`, and lasts until after `thread_end`. */
static inline void *jr_thread_state_of(const struct jr_sink *sink,
                                       const struct jr_live_thread *thread)
{
    return (char *)thread + sink->thread_state_offset;
}

/* The mark has no value until the sink's `enter` gives it one. */
static inline uint64_t *jr_call_mark(const struct jr_sink *sink, const struct jr_frame *frame)
{
    return &frame->marks[sink->mark_index];
}

#endif
