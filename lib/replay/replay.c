#include "replay/replay.h"

#include "base/slots.h"
#include "filter/pipeline.h"
#include "format/limits.h"
#include "model/bounds.h"

#include <stdalign.h>
#include <stddef.h>

/* The sinks' states follow it in memory. */
struct replayed_thread {
    struct jr_live_thread live;
    size_t capacity;
    uint64_t *marks;
    bool is_service;
    /* Until its first ACTIVITY, its state gives its activity. */
    bool has_own_activity;
};

/* clang-format off */
#define CALLBACKS(X) \
    X(thread_begin) X(thread_open_at_end) X(thread_end) X(enter) X(leave) X(state_begin) \
    X(state_end) X(share_end) X(activity_end) X(event)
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
};

#define TELL(replay, callback, ...)                                               \
    for (struct jr_sink *const *each = (replay)->callback; *each != NULL; each++) \
    (*each)->callback(*each, __VA_ARGS__)

static bool deepen(const struct replay *replay, struct replayed_thread *thread)
{
    if (thread->live.depth >= JR_MAX_DEPTH)
        return jr_fail_too_deep(replay->error);
    size_t capacity = thread->capacity;
    if (!jr_array_grow(&thread->live.frames, &capacity, thread->live.depth + 1U,
                       sizeof(struct jr_frame)))
        return jr_fail_memory(replay->error);
    if (replay->marks_per_call > 0) {
        uint64_t *marks =
            reallocarray(thread->marks, capacity, replay->marks_per_call * sizeof *marks);
        if (marks == NULL)
            return jr_fail_memory(replay->error);
        thread->marks = marks;
        for (size_t i = 0; i < capacity; i++)
            thread->live.frames[i].marks = marks + i * replay->marks_per_call;
    }
    thread->capacity = capacity;
    return true;
}

static inline void leave(const struct replay *replay, struct jr_live_thread *thread, uint64_t time,
                         enum jr_exit how)
{
    struct jr_frame *frame = &thread->frames[thread->depth - 1];
    const uint64_t duration = time - frame->start;
    for (struct jr_sink *const *each = replay->leave; *each != NULL; each++)
        if (duration >= (*each)->shortest_call ||
            jr_call_has_values(&thread->values, thread->depth))
            (*each)->leave(*each, thread, frame, time, how);
    if (thread->values.count > 0)
        jr_call_values_trim(&thread->values, thread->depth - 1);
    if (--thread->depth > 0)
        frame[-1].child_ns += duration;
}

static void end_stretch(const struct replay *replay, struct jr_live_thread *thread, uint64_t time)
{
    if (time <= thread->activity_since)
        return;
    TELL(replay, activity_end, thread, time);
    thread->activity_since = time;
}

static void apply_calls(const struct replay *replay, struct replayed_thread *thread,
                        const struct jr_call *calls, size_t count)
{
    struct jr_live_thread *live = &thread->live;
    for (const struct jr_call *call = calls; call < calls + count; call++) {
        if (jr_call_is_entry(call)) {
            if (live->depth == thread->capacity && !deepen(replay, thread))
                return;
            struct jr_frame *frame = &live->frames[live->depth++];
            frame->start = call->time;
            frame->child_ns = 0;
            frame->method = call->step - JR_STEP_ENTRY;
            frame->receiver = call->receiver;
            live->calls++;
            TELL(replay, enter, live, frame);
        } else if (live->depth > 0) {
            leave(replay, live, call->time, (enum jr_exit)call->step);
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
    if (*replay->activity_end == NULL || jr_runs_freely(&thread->live)) {
        apply_calls(replay, thread, calls, count);
        return;
    }
    for (size_t i = 0; i < count && !jr_failed(replay->error); i++) {
        end_stretch(replay, &thread->live, calls[i].time);
        apply_calls(replay, thread, &calls[i], 1);
    }
}

static void change_activity(const struct replay *replay, struct replayed_thread *thread,
                            const struct jr_event *event)
{
    end_stretch(replay, &thread->live, event->time);
    thread->has_own_activity = true;
    thread->live.activity = (enum jr_activity)event->activity.activity;
    thread->live.wait = (enum jr_activity)event->activity.wait;
    thread->live.io_target = (uint32_t)event->activity.target;
    thread->live.io_frame = (uint32_t)event->activity.frame;
}

static void end_state(const struct replay *replay, struct jr_live_thread *thread, uint64_t time)
{
    if (jr_in_lock_wait(thread))
        TELL(replay, share_end, thread, time);
    TELL(replay, state_end, thread, time);
}

static void change_state(const struct replay *replay, struct jr_live_thread *thread,
                         const struct jr_event *event)
{
    end_stretch(replay, thread, event->time);
    const bool continues = event->state.continued && jr_in_lock_wait(thread) &&
                           event->state.state == thread->state && event->state.lock == thread->lock;
    if (continues)
        TELL(replay, share_end, thread, event->time);
    else
        end_state(replay, thread, event->time);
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
    TELL(replay, state_begin, thread, event->time);
}

static void release_thread(void *slot)
{
    free(((struct jr_live_thread *)slot)->frames);
    jr_call_values_free(&((struct jr_live_thread *)slot)->values);
    free(((struct replayed_thread *)slot)->marks);
    free(slot);
}

static void end_thread(struct replay *replay, uint32_t id, uint64_t time, bool is_open)
{
    struct jr_live_thread *thread = jr_slot_find(&replay->threads, id);
    if (thread == NULL)
        return;
    end_stretch(replay, thread, time);
    if (is_open)
        TELL(replay, thread_open_at_end, thread, time);
    end_state(replay, thread, time);
    while (thread->depth > 0)
        leave(replay, thread, time, JR_EXIT_OPEN);
    TELL(replay, thread_end, thread, time);
    jr_slot_drop(&replay->threads, id, release_thread);
}

static void begin_thread(struct replay *replay, uint32_t id, uint64_t time)
{
    if (replay->catalogue->threads.items[id].kind == JR_THREAD_SYSTEM)
        return;
    end_thread(replay, id, time, true);
    struct jr_live_thread *thread = jr_slot_get(&replay->threads, id, replay->thread_size);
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
    TELL(replay, thread_begin, thread, time);
    TELL(replay, state_begin, thread, time);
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
        change_state(replay, thread, event);
    if (event->kind == JR_EVENT_ACTIVITY && thread != NULL)
        change_activity(replay, (struct replayed_thread *)thread, event);
    if (event->kind == JR_EVENT_VALUE && thread != NULL &&
        !jr_call_values_add(&thread->values, thread->depth, event))
        jr_fail_memory(replay->error);
    if (!jr_failed(replay->error))
        TELL(replay, event, thread, event);
    if (event->kind == JR_EVENT_THREAD_END && !jr_failed(replay->error))
        end_thread(replay, event->thread, event->time, event->thread_end.open != 0);
}

static void end_all(struct jr_flow *flow, uint64_t time)
{
    struct replay *replay = (struct replay *)flow;
    for (uint32_t id = 0; id < replay->threads.count; id++)
        end_thread(replay, id, time, true);
}

static size_t aligned(size_t size)
{
    return (size + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
}

/* Gives each sink its places in a thread's state and in a call's marks. */
static void lay_out_states(struct replay *replay, struct jr_sink *const *sinks, size_t count)
{
    replay->thread_size = aligned(sizeof(struct replayed_thread));
    for (size_t i = 0; i < count; i++) {
        sinks[i]->thread_state_offset = replay->thread_size;
        replay->thread_size += aligned(sinks[i]->thread_state_size);
        sinks[i]->mark_index = replay->marks_per_call;
        replay->marks_per_call += sinks[i]->marks_calls;
    }
}

/* The result holds all the lists, and is NULL if memory ran out. */
static struct jr_sink **list_callbacks(struct replay *replay, struct jr_sink *const *sinks,
                                       size_t count)
{
#define NUMBER(callback) CALLBACK_##callback,
    enum {
        CALLBACKS(NUMBER) CALLBACK_COUNT
    };
    struct jr_sink **lists = calloc(CALLBACK_COUNT * (count + 1), sizeof(struct jr_sink *));
    if (lists == NULL)
        return NULL;
#define FILL_LIST(callback)                                       \
    replay->callback = lists + CALLBACK_##callback * (count + 1); \
    for (size_t i = 0, listed = 0; i < count; i++)                \
        if (sinks[i]->callback != NULL)                           \
            replay->callback[listed++] = sinks[i];
    CALLBACKS(FILL_LIST)
    return lists;
}

bool jr_replay_all(struct jr_trace *trace, struct jr_selection *selection,
                   struct jr_sink *const *sinks, size_t count, struct jr_error *error)
{
    struct replay replay = {.flow = {replay_calls, replay_event, jr_flow_ignore_time, end_all},
                            .catalogue = jr_trace_catalogue(trace),
                            .error = error};
    bool ordered = false;
    for (size_t i = 0; i < count; i++)
        ordered |= sinks[i]->ordered;
    lay_out_states(&replay, sinks, count);
    struct jr_sink **lists = list_callbacks(&replay, sinks, count);
    if (lists == NULL || !JR_EXTEND(replay.has_begun, replay.catalogue->threads.count))
        jr_fail_memory(error);
    else
        jr_pipeline_run(trace, selection, ordered, &replay.flow, error);
    jr_slots_free(&replay.threads, release_thread);
    free(replay.has_begun.items);
    free(lists);
    return !jr_failed(error);
}
