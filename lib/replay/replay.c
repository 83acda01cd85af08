#include "replay/replay.h"

#include "base/slots.h"
#include "filter/pipeline.h"
#include "format/limits.h"
#include "model/bounds.h"

struct replayed_thread {
    struct jr_live_thread live;
    size_t capacity;
    bool is_service;
    /* Until its first ACTIVITY, its state gives its activity. */
    bool has_own_activity;
};

struct replay {
    struct jr_flow flow;
    struct jr_sink *sink;
    const struct jr_catalogue *catalogue;
    struct jr_error *error;
    jr_slots threads;
    JR_ARRAY(bool) has_begun; /* by thread */
};

#define TELL(sink, callback, ...) \
    ((sink)->callback != NULL ? (sink)->callback(sink, __VA_ARGS__) : (void)0)

static bool deepen(struct replayed_thread *thread, struct jr_error *error)
{
    if (thread->live.depth >= JR_MAX_DEPTH)
        return jr_fail_too_deep(error);
    return jr_array_grow(&thread->live.frames, &thread->capacity, thread->live.depth + 1U,
                         sizeof(struct jr_frame)) ||
           jr_fail_memory(error);
}

static inline void leave(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time,
                         enum jr_exit how)
{
    struct jr_frame *frame = &thread->frames[thread->depth - 1];
    TELL(sink, leave, thread, frame, time, how);
    if (thread->values.count > 0)
        jr_call_values_trim(&thread->values, thread->depth - 1);
    if (--thread->depth > 0)
        frame[-1].child_ns += time - frame->start;
}

static void end_stretch(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    if (time <= thread->activity_since)
        return;
    TELL(sink, activity_end, thread, time);
    thread->activity_since = time;
}

static void apply_calls(const struct replay *replay, struct replayed_thread *thread,
                        const struct jr_call *calls, size_t count)
{
    struct jr_sink *sink = replay->sink;
    struct jr_live_thread *live = &thread->live;
    for (const struct jr_call *call = calls; call < calls + count; call++) {
        if (jr_call_is_entry(call)) {
            if (live->depth == thread->capacity && !deepen(thread, replay->error))
                return;
            struct jr_frame *frame = &live->frames[live->depth++];
            *frame =
                (struct jr_frame){call->time, 0, 0, call->step - JR_STEP_ENTRY, call->receiver};
            live->calls++;
            TELL(sink, enter, live, frame);
        } else if (live->depth > 0) {
            leave(sink, live, call->time, (enum jr_exit)call->step);
        }
    }
}

static void replay_calls(struct jr_flow *flow, uint32_t id, const struct jr_call *calls,
                         size_t count)
{
    const struct replay *replay = (struct replay *)flow;
    struct replayed_thread *thread = jr_slot_find(&replay->threads, id);
    if (thread == NULL || jr_failed(replay->error))
        return;
    if (replay->sink->activity_end == NULL || jr_runs_freely(&thread->live)) {
        apply_calls(replay, thread, calls, count);
        return;
    }
    for (size_t i = 0; i < count && !jr_failed(replay->error); i++) {
        end_stretch(replay->sink, &thread->live, calls[i].time);
        apply_calls(replay, thread, &calls[i], 1);
    }
}

static void change_activity(struct jr_sink *sink, struct replayed_thread *thread,
                            const struct jr_event *event)
{
    end_stretch(sink, &thread->live, event->time);
    thread->has_own_activity = true;
    thread->live.activity = (enum jr_activity)event->activity.activity;
    thread->live.wait = (enum jr_activity)event->activity.wait;
    thread->live.io_target = (uint32_t)event->activity.target;
    thread->live.io_frame = (uint32_t)event->activity.frame;
}

static void end_state(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    if (jr_in_lock_wait(thread))
        TELL(sink, share_end, thread, time);
    TELL(sink, state_end, thread, time);
}

static void change_state(struct jr_sink *sink, struct jr_live_thread *thread,
                         const struct jr_event *event)
{
    end_stretch(sink, thread, event->time);
    const bool continues = event->state.continued && jr_in_lock_wait(thread) &&
                           event->state.state == thread->state && event->state.lock == thread->lock;
    if (continues)
        TELL(sink, share_end, thread, event->time);
    else
        end_state(sink, thread, event->time);
    thread->holder = (uint32_t)event->state.holder;
    thread->holder_method = (uint32_t)event->state.holder_method;
    thread->wait_frame = (uint32_t)event->state.frame;
    thread->waker_frame = (uint32_t)event->state.waker_frame;
    thread->share_since = event->time;
    thread->share_continues = continues;
    if (continues)
        return;
    thread->state = (enum jr_thread_state)event->state.state;
    thread->lock = (uint32_t)event->state.lock;
    thread->state_since = event->time;
    const struct replayed_thread *replayed = (struct replayed_thread *)thread;
    thread->wait = jr_activity_of_state(thread->state, thread->lock, replayed->is_service);
    if (!replayed->has_own_activity)
        thread->activity = thread->wait;
    TELL(sink, state_begin, thread, event->time);
}

static void release_thread(void *slot)
{
    free(((struct jr_live_thread *)slot)->frames);
    jr_call_values_free(&((struct jr_live_thread *)slot)->values);
    free(slot);
}

static void end_thread(struct replay *replay, uint32_t id, uint64_t time, bool is_open)
{
    struct jr_sink *sink = replay->sink;
    struct jr_live_thread *thread = jr_slot_find(&replay->threads, id);
    if (thread == NULL)
        return;
    end_stretch(sink, thread, time);
    if (is_open)
        TELL(sink, thread_open_at_end, thread, time);
    end_state(sink, thread, time);
    while (thread->depth > 0)
        leave(sink, thread, time, JR_EXIT_OPEN);
    TELL(sink, thread_end, thread, time);
    jr_slot_drop(&replay->threads, id, release_thread);
}

static void begin_thread(struct replay *replay, uint32_t id, uint64_t time)
{
    if (replay->catalogue->threads.items[id].kind == JR_THREAD_SYSTEM)
        return;
    end_thread(replay, id, time, true);
    struct jr_live_thread *thread =
        jr_slot_get(&replay->threads, id, sizeof(struct replayed_thread));
    if (thread == NULL) {
        jr_fail_memory(replay->error);
        return;
    }
    thread->id = id;
    thread->begins_again = replay->has_begun.items[id];
    replay->has_begun.items[id] = true;
    thread->state_since = thread->activity_since = time;
    const struct jr_thread *entry = &replay->catalogue->threads.items[id];
    thread->has_cpu = jr_jvm_has_cpu(replay->catalogue, entry->jvm);
    ((struct replayed_thread *)thread)->is_service = jr_is_service_thread(entry);
    TELL(replay->sink, thread_begin, thread, time);
    TELL(replay->sink, state_begin, thread, time);
}

static void replay_event(struct jr_flow *flow, const struct jr_event *event)
{
    struct replay *replay = (struct replay *)flow;
    if (jr_failed(replay->error))
        return;
    if (event->kind == JR_EVENT_THREAD_START)
        begin_thread(replay, event->thread, event->time);
    struct jr_live_thread *thread = jr_slot_find(&replay->threads, event->thread);
    if (event->kind == JR_EVENT_STATE && thread != NULL)
        change_state(replay->sink, thread, event);
    if (event->kind == JR_EVENT_ACTIVITY && thread != NULL)
        change_activity(replay->sink, (struct replayed_thread *)thread, event);
    if (event->kind == JR_EVENT_VALUE && thread != NULL &&
        !jr_call_values_add(&thread->values, thread->depth, event))
        jr_fail_memory(replay->error);
    if (!jr_failed(replay->error))
        TELL(replay->sink, event, thread, event);
    if (event->kind == JR_EVENT_THREAD_END && !jr_failed(replay->error))
        end_thread(replay, event->thread, event->time, event->thread_end.open != 0);
}

static void end_all(struct jr_flow *flow, uint64_t time)
{
    struct replay *replay = (struct replay *)flow;
    for (uint32_t id = 0; id < replay->threads.count; id++)
        end_thread(replay, id, time, true);
}

bool jr_replay(struct jr_trace *trace, struct jr_selection *selection, struct jr_sink *sink,
               struct jr_error *error)
{
    struct replay replay = {.flow = {replay_calls, replay_event, jr_flow_ignore_time, end_all},
                            .sink = sink,
                            .catalogue = jr_trace_catalogue(trace),
                            .error = error};
    if (!JR_EXTEND(replay.has_begun, replay.catalogue->threads.count))
        return jr_fail_memory(error);
    jr_pipeline_run(trace, selection, sink->ordered, &replay.flow, error);
    jr_slots_free(&replay.threads, release_thread);
    free(replay.has_begun.items);
    return !jr_failed(error);
}
