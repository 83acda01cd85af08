/* A thread's state, its activity, and the waits that these make. */
#include "replay/state.h"

/* The wait is then left empty, so that it is handed over once. */
static void hand_over(const struct replay *replay, struct replayed_thread *thread,
                      struct jr_wait *wait)
{
    if (*replay->wait_end == NULL || wait->end <= wait->start)
        return;
    struct jr_wait finished = *wait;
    wait->end = wait->start;
    if (replay->edges != NULL)
        jr_edge_waits_complete(replay->edges, thread->live.id, &finished);
    TELL(replay, wait_end, &thread->live, &finished);
}

void jr_replay_hand_over_before(struct replay *replay, uint64_t time)
{
    while (replay->due_waits.count > 0 && replay->due_waits.items[0].key < time) {
        const struct jr_heap_entry due = jr_heap_pop(&replay->due_waits);
        struct replayed_thread *thread = jr_slot_find(&replay->threads, due.value);
        if (thread != NULL && thread->waits.ended.end == due.key)
            hand_over(replay, thread, &thread->waits.ended);
        if (thread != NULL && thread->waits.io.end == due.key) {
            if (thread->live.current_wait == &thread->waits.io)
                end_stretch(replay, &thread->live, due.key);
            hand_over(replay, thread, &thread->waits.io);
        }
    }
}

static void make_due(struct replay *replay, uint32_t thread, const struct jr_wait *wait)
{
    if (*replay->wait_end != NULL && !jr_heap_push(&replay->due_waits, wait->end, thread))
        jr_fail_memory(replay->error);
}

static void find_current_wait(struct replayed_thread *thread)
{
    struct jr_live_thread *live = &thread->live;
    const bool is_in_io =
        live->activity == JR_ACTIVITY_SOCKET || live->activity == JR_ACTIVITY_FILE ||
        thread->activity_names_io ||
        (live->activity == JR_ACTIVITY_IDLE && live->activity_since < thread->waits.io.end);
    live->current_wait = is_in_io && !jr_in_lock_wait(live) ? &thread->waits.io
                         : live->state != JR_RUNNING        ? &thread->waits.state
                                                            : NULL;
}

void jr_replay_begin_io(struct replay *replay, struct replayed_thread *thread,
                        const struct jr_event *event)
{
    struct jr_wait *io = &thread->waits.io;
    if (thread->live.current_wait == io)
        end_stretch(replay, &thread->live, event->time);
    io->end = JR_MIN(io->end, event->time);
    hand_over(replay, thread, io);
    jr_waits_begin_io(&thread->waits, event, jr_innermost(&thread->live));
    io->starts_earlier = event->time == thread->resumed_at;
    io->ends_later = event->io.outcome == JR_OUTCOME_NONE ||
                     (io->end == replay->selection->to && io->end < replay->catalogue->end);
    /* A window restates the activity before the operation that it belongs to. */
    if (io->starts_earlier) {
        if (thread->live.activity == JR_ACTIVITY_IDLE)
            io->activity = JR_ACTIVITY_IDLE;
        find_current_wait(thread);
    }
    make_due(replay, thread->live.id, io);
}

void jr_replay_change_activity(const struct replay *replay, struct replayed_thread *thread,
                               const struct jr_event *event)
{
    end_stretch(replay, &thread->live, event->time);
    thread->has_own_activity = true;
    thread->live.activity = (enum jr_activity)event->activity.activity;
    thread->activity_names_io = (event->activity.target | event->activity.frame) != 0;
    jr_waits_take_activity(&thread->waits, event);
    find_current_wait(thread);
}

static void end_state(struct replay *replay, struct replayed_thread *thread, uint64_t time)
{
    struct jr_thread_waits *waits = &thread->waits;
    if (jr_in_lock_wait(&thread->live))
        TELL(replay, share_end, &thread->live, time);
    TELL(replay, state_end, &thread->live, time);
    if (thread->live.state == JR_RUNNING)
        return;
    const bool is_part_of_io = waits->io.start <= waits->state.start && time <= waits->io.end;
    if (is_part_of_io || time == waits->state.start) {
        waits->state = (struct jr_wait){0};
        return;
    }
    hand_over(replay, thread, &waits->ended);
    jr_waits_end_state(waits, time);
    make_due(replay, thread->live.id, &waits->ended);
}

static void begin_state(struct replay *replay, struct replayed_thread *thread,
                        const struct jr_event *event)
{
    struct jr_live_thread *live = &thread->live;
    live->state = (enum jr_thread_state)event->state.state;
    live->lock = (uint32_t)event->state.lock;
    live->state_since = event->time;
    const enum jr_activity activity =
        jr_activity_of_state(live->state, live->lock, thread->is_service);
    if (!thread->has_own_activity)
        live->activity = activity;
    if (live->state != JR_RUNNING)
        jr_waits_begin_state(&thread->waits, replay->catalogue,
                             (struct jr_wait){.start = event->time,
                                              .starts_earlier = event->time == thread->resumed_at,
                                              .state = live->state,
                                              .activity = activity,
                                              .lock = live->lock,
                                              .method = jr_innermost(live)},
                             event);
    find_current_wait(thread);
}

void jr_replay_change_state(struct replay *replay, struct replayed_thread *thread,
                            const struct jr_event *event)
{
    struct jr_live_thread *live = &thread->live;
    end_stretch(replay, live, event->time);
    const bool continues = event->state.continued && jr_in_lock_wait(live) &&
                           event->state.state == live->state && event->state.lock == live->lock;
    if (continues) {
        TELL(replay, share_end, live, event->time);
    } else {
        end_state(replay, thread, event->time);
        begin_state(replay, thread, event);
    }
    live->holder = (uint32_t)event->state.holder;
    live->holder_method = (uint32_t)event->state.holder_method;
    live->share_since = event->time;
    live->share_continues = continues;
    jr_waits_begin_share(&thread->waits, event);
    if (!continues)
        TELL(replay, state_begin, live, event->time);
}

void jr_replay_end_states(struct replay *replay, struct replayed_thread *thread, uint64_t time,
                          bool is_open)
{
    struct jr_thread_waits *waits = &thread->waits;
    waits->state.ends_later = is_open;
    end_state(replay, thread, time);
    waits->io.ends_later |= waits->io.end > time;
    waits->io.end = JR_MIN(waits->io.end, time);
    hand_over(replay, thread, &waits->ended);
    hand_over(replay, thread, &waits->io);
}
