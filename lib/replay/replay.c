#include "replay/replay.h"

#include "base/heap.h"
#include "base/slots.h"
#include "filter/pipeline.h"
#include "format/limits.h"
#include "model/bounds.h"
#include "replay/waits.h"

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
    /* What begins at this time was open before, if the thread was. */
    uint64_t resumed_at;
    struct jr_thread_waits waits;
};

/* clang-format off */
#define CALLBACKS(X) \
    X(thread_begin) X(thread_open_at_end) X(thread_end) X(enter) X(leave) X(state_begin) \
    X(state_end) X(share_end) X(activity_end) X(wait_end) X(request_end) X(event)
/* clang-format on */

/* The waits that lie across the edges of a window, as the whole trace has them. */
struct edge_waits {
    struct jr_sink sink;
    const struct jr_selection *window;
    struct jr_error *error;
    JR_ARRAY(struct jr_wait) all;
    struct jr_map places; /* by edge_key, plus one */
};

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
    const struct edge_waits *edges; /* or NULL */
    /* The threads that have a wait to hand over, by its end. */
    jr_heap due_waits;
    struct jr_open_requests requests;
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
    if (thread->current_wait != NULL)
        jr_wait_add_stretch((struct jr_wait *)thread->current_wait, thread->activity,
                            thread->activity_since, time);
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

static uint64_t edge_key(uint32_t thread, const struct jr_wait *wait, bool is_at_end)
{
    return jr_map_pair(thread, 2U * jr_wait_is_io(wait) + is_at_end);
}

static void make_whole(const struct edge_waits *edges, uint32_t thread, struct jr_wait *wait)
{
    const uint64_t place = wait->start == edges->window->from
                               ? jr_map_get(&edges->places, edge_key(thread, wait, false))
                           : wait->end == edges->window->to
                               ? jr_map_get(&edges->places, edge_key(thread, wait, true))
                               : 0;
    if (place == 0)
        return;
    const struct jr_wait part = *wait;
    *wait = edges->all.items[place - 1];
    wait->method = part.method;
    wait->blocked_ns = part.blocked_ns;
}

/* The wait is then left empty, so that it is handed over once. */
static void hand_over(const struct replay *replay, struct replayed_thread *thread,
                      struct jr_wait *wait)
{
    if (*replay->wait_end == NULL || wait->end <= wait->start)
        return;
    struct jr_wait finished = *wait;
    wait->end = wait->start;
    if (replay->edges != NULL)
        make_whole(replay->edges, thread->live.id, &finished);
    TELL(replay, wait_end, &thread->live, &finished);
}

static void hand_over_before(struct replay *replay, uint64_t time)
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
        (live->io_target | live->io_frame) != 0 ||
        (live->activity == JR_ACTIVITY_IDLE && live->activity_since < thread->waits.io.end);
    live->current_wait = is_in_io                    ? &thread->waits.io
                         : live->state != JR_RUNNING ? &thread->waits.state
                                                     : NULL;
}

static void begin_io(struct replay *replay, struct replayed_thread *thread,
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

static void change_activity(const struct replay *replay, struct replayed_thread *thread,
                            const struct jr_event *event)
{
    end_stretch(replay, &thread->live, event->time);
    thread->has_own_activity = true;
    thread->live.activity = (enum jr_activity)event->activity.activity;
    thread->live.wait = (enum jr_activity)event->activity.wait;
    thread->live.io_target = (uint32_t)event->activity.target;
    thread->live.io_frame = (uint32_t)event->activity.frame;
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
    live->wait = jr_activity_of_state(live->state, live->lock, thread->is_service);
    if (!thread->has_own_activity)
        live->activity = live->wait;
    if (live->state != JR_RUNNING)
        jr_waits_begin_state(&thread->waits, replay->catalogue,
                             (struct jr_wait){.start = event->time,
                                              .starts_earlier = event->time == thread->resumed_at,
                                              .state = live->state,
                                              .activity = live->wait,
                                              .lock = live->lock,
                                              .method = jr_innermost(live)},
                             event);
    find_current_wait(thread);
}

static void change_state(struct replay *replay, struct replayed_thread *thread,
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
    live->wait_frame = (uint32_t)event->state.frame;
    live->waker_frame = (uint32_t)event->state.waker_frame;
    live->share_since = event->time;
    live->share_continues = continues;
    jr_waits_begin_share(&thread->waits, event);
    if (!continues)
        TELL(replay, state_begin, live, event->time);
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
    struct replayed_thread *thread = jr_slot_find(&replay->threads, id);
    if (thread == NULL)
        return;
    struct jr_live_thread *live = &thread->live;
    struct jr_thread_waits *waits = &thread->waits;
    end_stretch(replay, live, time);
    if (is_open)
        TELL(replay, thread_open_at_end, live, time);
    waits->state.ends_later = is_open;
    end_state(replay, thread, time);
    waits->io.ends_later |= waits->io.end > time;
    waits->io.end = JR_MIN(waits->io.end, time);
    hand_over(replay, thread, &waits->ended);
    hand_over(replay, thread, &waits->io);
    while (live->depth > 0)
        leave(replay, live, time, JR_EXIT_OPEN);
    TELL(replay, thread_end, live, time);
    jr_slot_drop(&replay->threads, id, release_thread);
}

static void begin_thread(struct replay *replay, const struct jr_event *start)
{
    const uint32_t id = start->thread;
    const struct jr_thread *entry = &replay->catalogue->threads.items[id];
    if (entry->kind == JR_THREAD_SYSTEM)
        return;
    end_thread(replay, id, start->time, true);
    struct replayed_thread *thread = jr_slot_get(&replay->threads, id, replay->thread_size);
    if (thread == NULL) {
        jr_fail_memory(replay->error);
        return;
    }
    struct jr_live_thread *live = &thread->live;
    live->id = id;
    live->begins_again = replay->has_begun.items[id];
    replay->has_begun.items[id] = true;
    live->state_since = live->activity_since = start->time;
    live->has_cpu = jr_jvm_has_cpu(replay->catalogue, entry->jvm);
    thread->is_service = jr_is_service_thread(entry);
    thread->resumed_at = start->thread_start.resumed ? start->time : UINT64_MAX;
    TELL(replay, thread_begin, live, start->time);
    TELL(replay, state_begin, live, start->time);
}

static void apply_event(struct replay *replay, struct replayed_thread *thread,
                        const struct jr_event *event)
{
    switch (event->kind) {
    case JR_EVENT_STATE:
        change_state(replay, thread, event);
        break;
    case JR_EVENT_ACTIVITY:
        change_activity(replay, thread, event);
        break;
    case JR_EVENT_PARK:
        thread->waits.next_blocker = (uint32_t)event->park.blocker;
        break;
    case JR_EVENT_WAKE:
        jr_waits_take_wake(&thread->waits, event);
        break;
    case JR_EVENT_IO:
        begin_io(replay, thread, event);
        break;
    case JR_EVENT_WORK:
        thread->live.request = event->work.request;
        thread->live.route = (uint32_t)event->work.route;
        break;
    case JR_EVENT_VALUE:
        if (!jr_call_values_add(&thread->live.values, thread->live.depth, event))
            jr_fail_memory(replay->error);
        break;
    default:
        break;
    }
}

/* The result says whether the sinks are to hear of the arrow itself. */
static bool apply_arrow(const struct replay *replay, const struct jr_event *arrow)
{
    struct replayed_thread *target = jr_slot_find(&replay->threads, arrow->arrow.to);
    if (target != NULL && *replay->wait_end != NULL)
        jr_waits_take_arrow(&target->waits, replay->catalogue, arrow);
    return jr_selects_arrow(replay->selection, replay->catalogue, arrow);
}

static void end_request(struct replay *replay, struct jr_request *request)
{
    TELL(replay, request_end, request);
    jr_requests_remove(&replay->requests, request);
}

static void apply_request(struct replay *replay, const struct jr_event *event)
{
    struct jr_request *request =
        jr_requests_take(&replay->requests, replay->catalogue, event, replay->error);
    if (request != NULL && request->has_totals)
        end_request(replay, request);
}

static void replay_event(struct jr_flow *flow, const struct jr_event *event)
{
    struct replay *replay = (struct replay *)flow;
    if (jr_failed(replay->error))
        return;
    hand_over_before(replay, event->time);
    if (event->kind == JR_EVENT_ARROW && !apply_arrow(replay, event))
        return;
    if (jr_describes_request(event) && *replay->request_end != NULL)
        apply_request(replay, event);
    if (event->kind == JR_EVENT_THREAD_START)
        begin_thread(replay, event);
    struct replayed_thread *thread = jr_slot_find(&replay->threads, event->thread);
    if (thread != NULL)
        apply_event(replay, thread, event);
    if (!jr_failed(replay->error))
        TELL(replay, event, (struct jr_live_thread *)thread, event);
    if (event->kind == JR_EVENT_THREAD_END && !jr_failed(replay->error))
        end_thread(replay, event->thread, event->time, event->thread_end.open != 0);
}

static void end_all(struct jr_flow *flow, uint64_t time)
{
    struct replay *replay = (struct replay *)flow;
    hand_over_before(replay, time);
    for (uint32_t id = 0; id < replay->threads.count; id++)
        end_thread(replay, id, time, true);
    while (replay->requests.first != NULL)
        end_request(replay, replay->requests.first);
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

static bool run(struct jr_trace *trace, struct jr_selection *selection,
                struct jr_sink *const *sinks, size_t count, const struct edge_waits *edges,
                struct jr_error *error)
{
    struct replay replay = {.flow = {replay_calls, replay_event, jr_flow_ignore_time, end_all},
                            .catalogue = jr_trace_catalogue(trace),
                            .error = error,
                            .selection = selection,
                            .edges = edges};
    uint32_t options = JR_PIPELINE_EVERY_ARROW;
    for (size_t i = 0; i < count; i++)
        options |= sinks[i]->ordered ? JR_PIPELINE_ORDERED : 0;
    lay_out_states(&replay, sinks, count);
    struct jr_sink **lists = list_callbacks(&replay, sinks, count);
    if (lists == NULL || !JR_EXTEND(replay.has_begun, replay.catalogue->threads.count))
        jr_fail_memory(error);
    else
        jr_pipeline_run(trace, selection, options, &replay.flow, error);
    jr_slots_free(&replay.threads, release_thread);
    jr_requests_free(&replay.requests);
    free(replay.has_begun.items);
    free(replay.due_waits.items);
    free(lists);
    return !jr_failed(error);
}

static void keep_edge_wait(struct jr_sink *sink, struct jr_live_thread *thread,
                           const struct jr_wait *wait)
{
    struct edge_waits *edges = (struct edge_waits *)sink;
    const bool is_at_start = wait->start <= edges->window->from && wait->end > edges->window->from;
    const bool is_at_end = wait->start < edges->window->to && wait->end >= edges->window->to;
    if ((is_at_start || is_at_end) &&
        !(JR_PUSH(edges->all, *wait) &&
          jr_map_set(&edges->places, edge_key(thread->id, wait, !is_at_start), edges->all.count)))
        jr_fail_memory(edges->error);
}

bool jr_replay_all(struct jr_trace *trace, struct jr_selection *selection,
                   struct jr_sink *const *sinks, size_t count, struct jr_error *error)
{
    const struct jr_catalogue *catalogue = jr_trace_catalogue(trace);
    bool wants_whole_waits = false;
    for (size_t i = 0; i < count; i++)
        wants_whole_waits |= sinks[i]->wants_whole_waits;
    if (!wants_whole_waits ||
        (selection->from == catalogue->start && selection->to == catalogue->end))
        return run(trace, selection, sinks, count, NULL, error);

    struct edge_waits edges = {{.wait_end = keep_edge_wait}, selection, error, {0}, {0}};
    struct jr_selection whole = *selection;
    whole.from = catalogue->start;
    whole.to = catalogue->end;
    whole.all_methods = true;
    whole.min_duration = 0;
    const bool done = run(trace, &whole, (struct jr_sink *[]){&edges.sink}, 1, NULL, error) &&
                      run(trace, selection, sinks, count, &edges, error);
    free(edges.all.items);
    jr_map_free(&edges.places);
    return done;
}
