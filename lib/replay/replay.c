#include "replay/replay.h"

#include "filter/pipeline.h"
#include "format/limits.h"
#include "model/bounds.h"
#include "replay/state.h"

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

static void leave(const struct replay *replay, struct jr_live_thread *thread, uint64_t time,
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

/* Mostly one sink at most wants every call, so a short call need not go through the lists. */
struct shortcut {
    struct jr_sink *leaving;
    uint64_t shortest_for_others;
};

static struct shortcut find_shortcut(const struct replay *replay)
{
    struct shortcut shortcut = {NULL, UINT64_MAX};
    for (struct jr_sink *const *each = replay->leave; *each != NULL; each++) {
        if (shortcut.leaving == NULL && (*each)->shortest_call == 0)
            shortcut.leaving = *each;
        else
            shortcut.shortest_for_others =
                JR_MIN(shortcut.shortest_for_others, (*each)->shortest_call);
    }
    return shortcut;
}

static void apply_calls(const struct replay *replay, struct replayed_thread *thread,
                        const struct jr_call *calls, size_t count)
{
    struct jr_live_thread *live = &thread->live;
    const struct shortcut shortcut = find_shortcut(replay);
    struct jr_sink *const entering = replay->enter[0];
    const bool has_more_entering = entering != NULL && replay->enter[1] != NULL;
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
            if (has_more_entering)
                TELL(replay, enter, live, frame);
            else if (entering != NULL)
                entering->enter(entering, live, frame);
        } else if (live->depth > 0) {
            struct jr_frame *frame = &live->frames[live->depth - 1];
            const uint64_t duration = call->time - frame->start;
            if (__builtin_expect(duration >= shortcut.shortest_for_others || live->values.count > 0,
                                 0)) {
                leave(replay, live, call->time, (enum jr_exit)call->step);
                continue;
            }
            if (shortcut.leaving != NULL && duration >= shortcut.leaving->shortest_call)
                shortcut.leaving->leave(shortcut.leaving, live, frame, call->time,
                                        (enum jr_exit)call->step);
            if (--live->depth > 0)
                frame[-1].child_ns += duration;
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
    end_stretch(replay, live, time);
    if (is_open)
        TELL(replay, thread_open_at_end, live, time);
    jr_replay_end_states(replay, thread, time, is_open);
    while (live->depth > 0)
        leave(replay, live, time, JR_EXIT_OPEN);
    if (live->request != 0)
        TELL(replay, work_end, live, time);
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
        jr_replay_change_state(replay, thread, event);
        break;
    case JR_EVENT_ACTIVITY:
        jr_replay_change_activity(replay, thread, event);
        break;
    case JR_EVENT_PARK:
        thread->waits.next_blocker = (uint32_t)event->park.blocker;
        break;
    case JR_EVENT_WAKE:
        jr_waits_take_wake(&thread->waits, event);
        break;
    case JR_EVENT_IO:
        jr_replay_begin_io(replay, thread, event);
        break;
    case JR_EVENT_WORK:
        if (thread->live.request != 0)
            TELL(replay, work_end, &thread->live, event->time);
        thread->live.request_since = event->time;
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
    if (request == NULL)
        return;
    if (event->kind == JR_EVENT_REQUEST_CALLER) {
        const struct jr_request *caller = jr_requests_find(
            &replay->requests, replay->catalogue->threads.items[request->caller].jvm,
            request->caller_request);
        if (caller != NULL)
            TELL(replay, request_made, caller, request);
    }
    if (request->has_totals)
        end_request(replay, request);
}

static void replay_event(struct jr_flow *flow, const struct jr_event *event)
{
    struct replay *replay = (struct replay *)flow;
    if (jr_failed(replay->error))
        return;
    jr_replay_hand_over_before(replay, event->time);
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
    jr_replay_hand_over_before(replay, time);
    for (uint32_t id = 0; id < replay->threads.count; id++)
        end_thread(replay, id, time, true);
    while (replay->requests.first != NULL)
        end_request(replay, replay->requests.first);
}

static bool run(struct jr_trace *trace, struct jr_selection *selection,
                struct jr_sink *const *sinks, size_t count, const struct jr_edge_waits *edges,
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
    struct jr_sink **lists = jr_replay_list_sinks(&replay, sinks, count);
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

    struct jr_edge_waits edges;
    jr_edge_waits_open(&edges, selection, error);
    struct jr_selection whole = *selection;
    whole.from = catalogue->start;
    whole.to = catalogue->end;
    whole.all_methods = true;
    whole.min_duration = 0;
    const bool done = run(trace, &whole, (struct jr_sink *[]){&edges.sink}, 1, NULL, error) &&
                      run(trace, selection, sinks, count, &edges, error);
    jr_edge_waits_free(&edges);
    return done;
}
