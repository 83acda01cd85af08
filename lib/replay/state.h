/* What the parts of the replay share. */
#ifndef JR_REPLAY_STATE_H
#define JR_REPLAY_STATE_H

#include "base/heap.h"
#include "base/slots.h"
#include "replay/edges.h"
#include "replay/waits.h"

/* The sinks' states follow it in memory. */
struct replayed_thread {
    struct jr_live_thread live;
    size_t capacity;
    uint64_t *marks;
    bool is_service;
    /* Until its first ACTIVITY, its state gives its activity. */
    bool has_own_activity;
    bool activity_names_io;
    /* What begins at this time was open before, if the thread was. */
    uint64_t resumed_at;
    struct jr_thread_waits waits;
};

/* clang-format off */
#define CALLBACKS(X) \
    X(thread_begin) X(thread_open_at_end) X(thread_end) X(enter) X(leave) X(state_begin) \
    X(state_end) X(share_end) X(activity_end) X(wait_end) X(work_end) X(request_made) \
    X(request_end) X(event)
/* clang-format on */

struct replay {
    struct jr_flow flow;
    /* For each callback, the sinks that have it, and then NULL. */
#define DECLARE_LIST(callback) struct jr_sink **callback;
    CALLBACKS(DECLARE_LIST)
    size_t thread_size, marks_per_call;
    const struct jr_catalogue *catalogue;
    struct jr_error *error;
    jr_slots threads;
    JR_ARRAY(bool) has_begun; /* by thread */
    const struct jr_selection *selection;
    const struct jr_edge_waits *edges; /* or NULL */
    /* The threads that have a wait to hand over, by its end. */
    jr_heap due_waits;
    struct jr_open_requests requests;
};

#define TELL(replay, callback, ...)                                               \
    for (struct jr_sink *const *each = (replay)->callback; *each != NULL; each++) \
    (*each)->callback(*each, __VA_ARGS__)

static inline void end_stretch(const struct replay *replay, struct jr_live_thread *thread,
                               uint64_t time)
{
    if (time <= thread->activity_since)
        return;
    if (thread->current_wait != NULL)
        jr_wait_add_stretch((struct jr_wait *)thread->current_wait, thread->activity,
                            thread->activity_since, time);
    TELL(replay, activity_end, thread, time);
    thread->activity_since = time;
}

/* sinks.c: the result holds the replay's lists of sinks, and is NULL if memory ran out. */
struct jr_sink **jr_replay_list_sinks(struct replay *replay, struct jr_sink *const *sinks,
                                      size_t count);

/* states.c follows a thread's state and activity, and hands over each wait once it is finished. */
void jr_replay_change_state(struct replay *replay, struct replayed_thread *thread,
                            const struct jr_event *event);
void jr_replay_change_activity(const struct replay *replay, struct replayed_thread *thread,
                               const struct jr_event *event);
void jr_replay_begin_io(struct replay *replay, struct replayed_thread *thread,
                        const struct jr_event *event);
void jr_replay_end_states(struct replay *replay, struct replayed_thread *thread, uint64_t time,
                          bool is_open);
void jr_replay_hand_over_before(struct replay *replay, uint64_t time);

#endif
