#include "stages/prune.h"

#include "format/limits.h"
#include "model/bounds.h"

#include <string.h>

/* Steps that mark, among held calls, where an event goes and where an entry was dropped. */
#define EVENT_MARK UINT32_MAX
#define DROPPED_MARK (UINT32_MAX - 1)

/* A VALUE of an open call, which goes if the call does. */
struct held_value {
    uint64_t place; /* among the events, counted as `forgotten_events` is */
    size_t depth;
};

struct held_thread {
    jr_calls held;
    size_t released;         /* of `held` */
    uint64_t forgotten;      /* how many were held before held.items[0] */
    JR_ARRAY(uint64_t) open; /* each open entry's place, counted as `forgotten` is */
    JR_ARRAY(struct held_value) values;
    bool is_busy, has_ended;
};

static void release_thread(void *slot)
{
    struct held_thread *thread = slot;
    free(thread->held.items);
    free(thread->open.items);
    free(thread->values.items);
    free(thread);
}

static struct held_thread *busy_thread(struct jr_pruner *pruner, uint32_t id)
{
    struct held_thread *thread = jr_slot_get(&pruner->threads, id, sizeof *thread);
    if (thread == NULL || !(thread->is_busy || JR_PUSH(pruner->busy, id)))
        return NULL;
    thread->is_busy = true;
    return thread;
}

/* Drops the call that this exit ends, if it is short. */
static bool drop(struct held_thread *thread, const struct jr_call *exit, uint64_t min_duration)
{
    if (thread->open.count == 0)
        return false;
    const uint64_t place = thread->open.items[--thread->open.count];
    if (place < thread->forgotten + thread->released || exit->step == JR_EXIT_OPEN)
        return false;
    const size_t index = place - thread->forgotten;
    if (exit->time - thread->held.items[index].time >= min_duration)
        return false;
    thread->held.items[index].step = DROPPED_MARK;
    thread->held.count -= index + 1 == thread->held.count;
    return true;
}

/* For the call that has just ended. A dropped event has no kind. */
static void end_values(struct jr_pruner *pruner, struct held_thread *thread, bool is_dropped)
{
    while (thread->values.count > 0 &&
           thread->values.items[thread->values.count - 1].depth > thread->open.count) {
        const uint64_t place = thread->values.items[--thread->values.count].place;
        if (is_dropped && place >= pruner->forgotten_events)
            pruner->events.items[place - pruner->forgotten_events].kind = 0;
    }
}

static bool hold_exit(struct jr_pruner *pruner, struct held_thread *thread,
                      const struct jr_call *exit, uint32_t jvm, uint64_t min_duration)
{
    const bool is_dropped = drop(thread, exit, min_duration);
    pruner->dropped_calls[jvm] += is_dropped;
    end_values(pruner, thread, is_dropped);
    return is_dropped || JR_PUSH(thread->held, *exit);
}

static void hold_calls(struct jr_flow *flow, uint32_t id, const struct jr_call *calls, size_t count)
{
    struct jr_pruner *pruner = (struct jr_pruner *)flow;
    const uint32_t jvm = pruner->catalogue->threads.items[id].jvm;
    const uint64_t min_duration = pruner->threshold.is_per_jvm
                                      ? pruner->catalogue->jvms.items[jvm].min_duration
                                      : pruner->threshold.duration;
    struct held_thread *thread = busy_thread(pruner, id);
    bool held = thread != NULL;
    for (size_t i = 0; held && i < count; i++) {
        if (jr_call_is_entry(&calls[i]))
            held = JR_PUSH(thread->open, thread->forgotten + thread->held.count) &&
                   JR_PUSH(thread->held, calls[i]);
        else
            held = hold_exit(pruner, thread, &calls[i], jvm, min_duration);
    }
    if (!held)
        jr_fail_memory(pruner->error);
    else if (thread->open.count > JR_MAX_DEPTH)
        jr_fail_too_deep(pruner->error);
}

static void hold_event(struct jr_flow *flow, const struct jr_event *event)
{
    struct jr_pruner *pruner = (struct jr_pruner *)flow;
    struct held_thread *thread = busy_thread(pruner, event->thread);
    char *text = event->text_length > 0 ? malloc(event->text_length) : NULL;
    if (thread == NULL || (event->text_length > 0 && text == NULL) ||
        !JR_PUSH(thread->held, (struct jr_call){event->time, EVENT_MARK, 0}) ||
        !JR_PUSH(pruner->events, *event)) {
        free(text);
        jr_fail_memory(pruner->error);
        return;
    }
    pruner->events.items[pruner->events.count - 1].text =
        text != NULL ? memcpy(text, event->text, event->text_length) : "";
    if (event->kind == JR_EVENT_THREAD_START || event->kind == JR_EVENT_THREAD_END) {
        thread->has_ended = event->kind == JR_EVENT_THREAD_END;
        thread->open.count = thread->values.count = 0;
    }
    const struct held_value value = {pruner->forgotten_events + pruner->events.count - 1,
                                     thread->open.count};
    if (event->kind == JR_EVENT_VALUE && !JR_PUSH(thread->values, value))
        jr_fail_memory(pruner->error);
}

/* Releases calls that are earlier than `time`, up to the place of the next event. */
static void release_calls(struct jr_pruner *pruner, uint32_t id, uint64_t time)
{
    struct held_thread *thread = pruner->threads.items[id];
    const struct jr_call *held = thread->held.items;
    for (;;) {
        size_t end = thread->released;
        while (end < thread->held.count && held[end].step < DROPPED_MARK && held[end].time < time)
            end++;
        if (end > thread->released)
            pruner->next->calls(pruner->next, id, held + thread->released, end - thread->released);
        const bool dropped = end < thread->held.count && held[end].step == DROPPED_MARK;
        thread->released = end + dropped;
        if (!dropped)
            return;
    }
}

static void free_text(const struct jr_event *event)
{
    if (event->text_length > 0)
        free((char *)event->text);
}

static void release_events(struct jr_pruner *pruner, uint64_t time)
{
    jr_events *events = &pruner->events;
    while (pruner->released_events < events->count &&
           events->items[pruner->released_events].time < time) {
        const struct jr_event *event = &events->items[pruner->released_events++];
        release_calls(pruner, event->thread, UINT64_MAX);
        ((struct held_thread *)pruner->threads.items[event->thread])->released++;
        if (event->kind != 0)
            pruner->next->event(pruner->next, event);
        free_text(event);
    }
    pruner->forgotten_events += JR_DROP_FRONT(*events, &pruner->released_events);
}

static void release(struct jr_pruner *pruner, uint64_t time)
{
    if (jr_failed(pruner->error))
        return;
    release_events(pruner, time);
    size_t still_busy = 0;
    for (size_t i = 0; i < pruner->busy.count; i++) {
        const uint32_t id = pruner->busy.items[i];
        struct held_thread *thread = pruner->threads.items[id];
        release_calls(pruner, id, time);
        thread->forgotten += JR_DROP_FRONT(thread->held, &thread->released);
        thread->is_busy = thread->held.count > 0;
        if (thread->is_busy)
            pruner->busy.items[still_busy++] = id;
        else if (thread->has_ended)
            jr_slot_drop(&pruner->threads, id, release_thread);
    }
    pruner->busy.count = still_busy;
}

static void advance(struct jr_flow *flow, uint64_t time)
{
    struct jr_pruner *pruner = (struct jr_pruner *)flow;
    if (time <= pruner->threshold.duration)
        return;
    release(pruner, time - pruner->threshold.duration);
    pruner->next->advance(pruner->next, time - pruner->threshold.duration);
}

static void cut(struct jr_flow *flow, uint64_t time)
{
    struct jr_pruner *pruner = (struct jr_pruner *)flow;
    release(pruner, UINT64_MAX);
    if (!jr_failed(pruner->error))
        jr_slots_free(&pruner->threads, release_thread);
    pruner->next->cut(pruner->next, time);
}

struct jr_flow *jr_pruner_init(struct jr_pruner *pruner, const struct jr_catalogue *catalogue,
                               struct jr_threshold threshold, uint64_t *dropped_calls,
                               struct jr_flow *next, struct jr_error *error)
{
    *pruner = (struct jr_pruner){.flow = {hold_calls, hold_event, advance, cut},
                                 .next = next,
                                 .catalogue = catalogue,
                                 .error = error,
                                 .threshold = threshold};
    pruner->dropped_calls = dropped_calls;
    return threshold.duration == 0 ? next : &pruner->flow;
}

void jr_pruner_free(struct jr_pruner *pruner)
{
    for (size_t i = pruner->released_events; i < pruner->events.count; i++)
        free_text(&pruner->events.items[i]);
    free(pruner->events.items);
    free(pruner->busy.items);
    jr_slots_free(&pruner->threads, release_thread);
    *pruner = (struct jr_pruner){0};
}
