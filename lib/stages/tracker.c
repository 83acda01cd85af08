#include "stages/tracker.h"

#include "base/heap.h"
#include "model/activity.h"
#include "model/call_values.h"
#include "stages/stack.h"

#include <string.h>

struct tracked_thread {
    jr_calls stack;
    jr_call_values values;
    uint32_t state, lock, holder, holder_method, frame, waker_frame;
    /* The PARK that comes before a STATE names the blocker. */
    uint32_t blocker, next_blocker;
    bool is_inferred, is_waker_inferred;
    uint32_t route;
    uint64_t request;
    /* Its last ACTIVITY, if it has had one, and whether a new state has since replaced `wait`. */
    struct tracked_activity {
        bool is_known, has_wait;
        uint8_t activity, wait;
        uint32_t target, frame;
    } activity;
};

static void release_thread(void *slot)
{
    free(((struct tracked_thread *)slot)->stack.items);
    jr_call_values_free(&((struct tracked_thread *)slot)->values);
    free(slot);
}

static void forget_ended_values(struct tracked_thread *thread, const struct jr_call *calls,
                                size_t count)
{
    size_t depth = thread->stack.count;
    for (size_t i = 0; i < count && thread->values.count > 0; i++) {
        if (jr_call_is_entry(&calls[i]))
            depth++;
        else if (depth > 0 && jr_call_has_values(&thread->values, depth--))
            jr_call_values_trim(&thread->values, depth);
    }
}

static bool keep_call_value(struct tracked_thread *thread, const struct jr_event *event)
{
    return thread == NULL || jr_call_values_add(&thread->values, thread->stack.count, event);
}

static void track_calls(struct jr_flow *flow, uint32_t id, const struct jr_call *calls,
                        size_t count)
{
    struct jr_tracker *tracker = (struct jr_tracker *)flow;
    struct tracked_thread *thread = jr_slot_find(&tracker->threads, id);
    if (thread == NULL)
        return;
    forget_ended_values(thread, calls, count);
    tracker->frame_count -= thread->stack.count;
    for (size_t done = 0; done < count; done++)
        done += jr_stack_apply(&thread->stack, calls + done, count - done, tracker->error);
    tracker->frame_count += thread->stack.count;
}

static void drop_thread(struct jr_tracker *tracker, uint32_t id)
{
    const struct tracked_thread *thread = jr_slot_find(&tracker->threads, id);
    if (thread == NULL)
        return;
    tracker->thread_count--;
    tracker->frame_count -= thread->stack.count;
    jr_slot_drop(&tracker->threads, id, release_thread);
}

static void set_state(struct tracked_thread *thread, const struct jr_event *event)
{
    if (thread == NULL)
        return;
    thread->state = (uint32_t)event->state.state;
    thread->lock = (uint32_t)event->state.lock;
    thread->holder = (uint32_t)event->state.holder;
    thread->holder_method = (uint32_t)event->state.holder_method;
    thread->frame = (uint32_t)event->state.frame;
    thread->waker_frame = (uint32_t)event->state.waker_frame;
    thread->is_inferred = event->state.inferred != 0;
    thread->is_waker_inferred = event->state.waker_inferred != 0;
    thread->activity.has_wait &= event->state.continued != 0;
    thread->blocker =
        event->state.blocker != 0 ? (uint32_t)event->state.blocker : thread->next_blocker;
    thread->next_blocker = 0;
}

static void expect_park(struct tracked_thread *thread, const struct jr_event *event)
{
    if (thread != NULL)
        thread->next_blocker = (uint32_t)event->park.blocker;
}

static void set_activity(struct tracked_thread *thread, const struct jr_event *event)
{
    if (thread != NULL)
        thread->activity = (struct tracked_activity){true,
                                                     true,
                                                     (uint8_t)event->activity.activity,
                                                     (uint8_t)event->activity.wait,
                                                     (uint32_t)event->activity.target,
                                                     (uint32_t)event->activity.frame};
}

static void set_work(struct tracked_thread *thread, const struct jr_event *event)
{
    if (thread == NULL)
        return;
    thread->request = event->work.request;
    thread->route = (uint32_t)event->work.route;
}

static void track_request(struct jr_tracker *tracker, const struct jr_event *event)
{
    struct jr_request *request =
        jr_requests_take(&tracker->requests, tracker->catalogue, event, tracker->error);
    if (request != NULL && request->has_totals)
        jr_requests_remove(&tracker->requests, request);
}

static void sweep_spans(struct jr_tracker *tracker, uint64_t time)
{
    size_t kept = 0;
    for (size_t i = 0; i < tracker->spans.count; i++)
        if (jr_event_end(&tracker->spans.items[i]) > time)
            tracker->spans.items[kept++] = tracker->spans.items[i];
    tracker->spans.count = kept;
    tracker->spans_to_sweep = 2 * kept + 64;
}

static bool keep_span(struct jr_tracker *tracker, struct jr_event event)
{
    if (tracker->spans.count >= tracker->spans_to_sweep)
        sweep_spans(tracker, event.time);
    event.text_length = 0;
    return JR_PUSH(tracker->spans, event);
}

static bool keep_value(struct jr_tracker *tracker, struct jr_event event)
{
    const uint32_t probe =
        event.kind == JR_EVENT_HEAP ? UINT32_MAX : (uint32_t)event.probe_set.probe;
    const uint64_t key = jr_map_pair(tracker->catalogue->threads.items[event.thread].jvm, probe);
    const uint64_t place = jr_map_get(&tracker->value_places, key);
    event.text_length = 0;
    if (place == 0)
        return JR_PUSH(tracker->values, event) &&
               jr_map_set(&tracker->value_places, key, tracker->values.count);
    tracker->values.items[place - 1] = event;
    return true;
}

static bool track(struct jr_tracker *tracker, const struct jr_event *event)
{
    switch (event->kind) {
    case JR_EVENT_THREAD_START:
        drop_thread(tracker, event->thread);
        tracker->thread_count++;
        return jr_slot_get(&tracker->threads, event->thread, sizeof(struct tracked_thread)) != NULL;
    case JR_EVENT_THREAD_END:
        drop_thread(tracker, event->thread);
        return true;
    case JR_EVENT_PARK:
        expect_park(jr_slot_find(&tracker->threads, event->thread), event);
        return true;
    case JR_EVENT_STATE:
        set_state(jr_slot_find(&tracker->threads, event->thread), event);
        return true;
    case JR_EVENT_ACTIVITY:
        set_activity(jr_slot_find(&tracker->threads, event->thread), event);
        return true;
    case JR_EVENT_WORK:
        set_work(jr_slot_find(&tracker->threads, event->thread), event);
        return true;
    case JR_EVENT_REQUEST:
    case JR_EVENT_REQUEST_CALLER:
    case JR_EVENT_REQUEST_TOTALS:
        track_request(tracker, event);
        return true;
    case JR_EVENT_VALUE:
        return keep_call_value(jr_slot_find(&tracker->threads, event->thread), event);
    case JR_EVENT_HEAP:
    case JR_EVENT_PROBE_SET:
        return keep_value(tracker, *event);
    case JR_EVENT_OBJECT:
        return jr_map_set(&tracker->objects,
                          jr_map_pair(event->thread, (uint32_t)event->object.object),
                          event->object.class_name + 1);
    case JR_EVENT_FREE:
        (void)jr_map_take(&tracker->objects,
                          jr_map_pair(event->thread, (uint32_t)event->free.object));
        return true;
    case JR_EVENT_ARROW:
        return true;
    default:
        return !jr_event_is_span(event) || keep_span(tracker, *event);
    }
}

static void track_event(struct jr_flow *flow, const struct jr_event *event)
{
    struct jr_tracker *tracker = (struct jr_tracker *)flow;
    if (!track(tracker, event))
        jr_fail_memory(tracker->error);
}

static void forget_all(struct jr_flow *flow, uint64_t time)
{
    (void)time;
    jr_tracker_free((struct jr_tracker *)flow);
}

void jr_tracker_init(struct jr_tracker *tracker, const struct jr_catalogue *catalogue,
                     struct jr_error *error)
{
    *tracker =
        (struct jr_tracker){.flow = {track_calls, track_event, jr_flow_ignore_time, forget_all},
                            .catalogue = catalogue,
                            .error = error};
}

size_t jr_tracker_size(const struct jr_tracker *tracker)
{
    return 3 * tracker->thread_count + tracker->frame_count + tracker->spans.count +
           tracker->values.count + tracker->objects.count + 2 * tracker->requests.places.count;
}

static void restate_objects(const struct jr_tracker *tracker, uint64_t time, struct jr_flow *flow)
{
    jr_heap order = {0};
    for (size_t i = 0; i < tracker->objects.capacity; i++) {
        const struct jr_map_slot *slot = &tracker->objects.slots[i];
        if (slot->value != 0 && !jr_heap_push(&order, slot->key, slot->value - 1))
            jr_fail_memory(tracker->error);
    }
    while (order.count > 0) {
        const struct jr_heap_entry entry = jr_heap_pop(&order);
        flow->event(flow, &(struct jr_event){.time = time,
                                             .kind = JR_EVENT_OBJECT,
                                             .thread = (uint32_t)(entry.key >> 32),
                                             .object = {(uint32_t)entry.key, entry.value}});
    }
    free(order.items);
}

/* Each value follows the entry of its call. */
static void restate_calls(const struct tracked_thread *thread, uint32_t id, uint64_t time,
                          struct jr_flow *flow)
{
    size_t done = 0;
    for (size_t i = 0; i < thread->values.count; i++) {
        const struct jr_call_value *value = &thread->values.items[i];
        if (value->depth > done)
            flow->calls(flow, id, thread->stack.items + done, value->depth - done);
        done = value->depth;
        flow->event(flow, &(struct jr_event){.time = time,
                                             .kind = JR_EVENT_VALUE,
                                             .thread = id,
                                             .text = value->text,
                                             .text_length = (uint32_t)strlen(value->text),
                                             .value = {value->name}});
    }
    if (thread->stack.count > done)
        flow->calls(flow, id, thread->stack.items + done, thread->stack.count - done);
}

static void restate_thread(struct tracked_thread *thread, uint32_t id, uint64_t time,
                           struct jr_flow *flow)
{
    flow->event(flow, &(struct jr_event){.time = time,
                                         .kind = JR_EVENT_THREAD_START,
                                         .thread = id,
                                         .thread_start = {true}});
    for (size_t i = 0; i < thread->stack.count; i++)
        thread->stack.items[i].time = time;
    restate_calls(thread, id, time, flow);
    if (thread->state != JR_RUNNING)
        flow->event(flow,
                    &(struct jr_event){.time = time,
                                       .kind = JR_EVENT_STATE,
                                       .thread = id,
                                       .state = {thread->state, thread->lock, thread->holder,
                                                 thread->holder_method, false, thread->frame,
                                                 thread->waker_frame, thread->blocker,
                                                 thread->is_inferred, thread->is_waker_inferred}});
    if (thread->request != 0)
        flow->event(flow, &(struct jr_event){.time = time,
                                             .kind = JR_EVENT_WORK,
                                             .thread = id,
                                             .work = {thread->request, thread->route}});
}

static void restate_activity(const struct jr_tracker *tracker, uint32_t id, uint64_t time,
                             struct jr_flow *flow)
{
    const struct tracked_thread *thread = tracker->threads.items[id];
    const struct tracked_activity *last = &thread->activity;
    if (!last->is_known)
        return;
    const enum jr_activity wait =
        last->has_wait
            ? last->wait
            : jr_activity_of_state(thread->state, thread->lock,
                                   jr_is_service_thread(&tracker->catalogue->threads.items[id]));
    flow->event(flow,
                &(struct jr_event){.time = time,
                                   .kind = JR_EVENT_ACTIVITY,
                                   .thread = id,
                                   .activity = {last->activity, wait, last->target, last->frame}});
}

static void restate_events(const jr_events *events, uint64_t time, struct jr_flow *flow)
{
    for (size_t i = 0; i < events->count; i++) {
        struct jr_event event = events->items[i];
        if (jr_event_is_span(&event))
            event.field[JR_DURATION_FIELD] = jr_event_end(&event) - time;
        if (event.kind == JR_EVENT_PAUSE)
            event.pause.reach_ns -= JR_MIN(event.pause.reach_ns, time - event.time);
        if (event.kind == JR_EVENT_TASK)
            event.task.queue_ns = 0;
        event.time = time;
        flow->event(flow, &event);
    }
}

void jr_tracker_restate(struct jr_tracker *tracker, uint64_t time, struct jr_flow *flow)
{
    restate_objects(tracker, time, flow);
    jr_requests_restate(&tracker->requests, time, flow);
    for (uint32_t id = 0; id < tracker->threads.count; id++) {
        if (tracker->threads.items[id] == NULL)
            continue;
        restate_thread(tracker->threads.items[id], id, time, flow);
        restate_activity(tracker, id, time, flow);
    }
    sweep_spans(tracker, time);
    restate_events(&tracker->spans, time, flow);
    restate_events(&tracker->values, time, flow);
}

void jr_tracker_free(struct jr_tracker *tracker)
{
    jr_slots_free(&tracker->threads, release_thread);
    free(tracker->spans.items);
    free(tracker->values.items);
    jr_map_free(&tracker->value_places);
    jr_map_free(&tracker->objects);
    jr_requests_free(&tracker->requests);
    jr_tracker_init(tracker, tracker->catalogue, tracker->error);
}
