/*
 * Each slice takes from every stream the records before one time, the horizon. How many that will
 * be is not known in advance, so it is tried on copies of the cursors, and again with a nearer
 * horizon if the batch overflows.
 */
#include "trace/raw/slicer.h"

#include "base/heap.h"
#include "format/limits.h"
#include "trace/raw/cursor.h"

#include <stdlib.h>

struct slicer {
    struct jr_slice_source source;
    jr_recordings *recordings;
    const struct jr_catalogue *catalogue;
    JR_ARRAY(struct jr_cursor) cursors; /* those not yet at their end */
    JR_ARRAY(struct jr_cursor) moved;   /* the same, after a trial */
    jr_events timed;                    /* late events and JVM ends, in time order */
    size_t next_timed;
    uint64_t time;
    uint64_t slice_length;                /* how long the next slice may be */
    JR_ARRAY(struct jr_heap_entry) order; /* room for sorting a slice's events */
    jr_events sorted;
    struct jr_batch batch;
};

static int compare_timed(const void *a, const void *b)
{
    const struct jr_event *first = a;
    const struct jr_event *second = b;
    const int order = jr_compare(first->time, second->time);
    return order != 0 ? order : jr_compare(first->position, second->position);
}

static bool add_timed(struct slicer *slicer, struct jr_event event)
{
    event.position = (uint32_t)slicer->timed.count;
    return JR_PUSH(slicer->timed, event);
}

static bool list_timed(struct slicer *slicer)
{
    for (size_t i = 0; i < slicer->recordings->count; i++) {
        const struct jr_recording *recording = &slicer->recordings->items[i];
        const struct jr_jvm *jvm = &slicer->catalogue->jvms.items[recording->jvm];
        for (size_t late = 0; late < recording->late.count; late++) {
            struct jr_event event = recording->late.items[late];
            event.time =
                JR_MIN(jr_clock_time_of_monotonic(&recording->clock, event.time), jvm->end);
            if (!add_timed(slicer, event))
                return false;
        }
        if (!add_timed(slicer, (struct jr_event){.time = jvm->end,
                                                 .kind = JR_EVENT_JVM_END,
                                                 .thread = jvm->system_thread}))
            return false;
    }
    if (slicer->timed.count > 0)
        qsort(slicer->timed.items, slicer->timed.count, sizeof *slicer->timed.items, compare_timed);
    return true;
}

static bool restart(struct jr_slice_source *source, uint64_t time, struct jr_error *error)
{
    struct slicer *slicer = (struct slicer *)source;
    (void)time;
    slicer->cursors.count = slicer->next_timed = slicer->time = 0;
    slicer->slice_length = JR_MILLISECOND;
    for (size_t i = 0; i < slicer->recordings->count; i++) {
        struct jr_recording *recording = &slicer->recordings->items[i];
        for (size_t stream = 0; stream < recording->streams.count; stream++)
            if (!JR_PUSH(slicer->cursors,
                         jr_cursor_start(recording, &recording->streams.items[stream],
                                         slicer->catalogue)))
                return jr_fail_memory(error);
    }
    return JR_RESERVE(slicer->moved, slicer->cursors.count) || jr_fail_memory(error);
}

static uint64_t earliest(const struct slicer *slicer)
{
    uint64_t time = slicer->timed.items[slicer->next_timed].time;
    for (size_t i = 0; i < slicer->cursors.count; i++)
        time = JR_MIN(time, slicer->cursors.items[i].next_time);
    return JR_MAX(time, slicer->time);
}

/* Returns the horizon if everything before it fits the batch, or else a time that did not. */
static uint64_t try_horizon(struct slicer *slicer, uint64_t horizon)
{
    struct jr_batch *batch = &slicer->batch;
    batch->call_count = batch->event_count = batch->segment_count = batch->text_size = 0;
    uint64_t reached = horizon;
    for (size_t i = 0; i < slicer->cursors.count; i++) {
        struct jr_cursor *cursor = &slicer->moved.items[i];
        *cursor = slicer->cursors.items[i];
        if (reached < horizon || cursor->next_time >= horizon)
            continue;
        reached -= !jr_cursor_decode(cursor, horizon, batch);
        jr_cursor_unmap_pages(cursor, slicer->cursors.count);
    }
    return reached;
}

static void accept_trial(struct slicer *slicer)
{
    size_t kept = 0;
    for (size_t i = 0; i < slicer->cursors.count; i++) {
        const struct jr_cursor *moved = &slicer->moved.items[i];
        moved->file->unknown = moved->unknown;
        if (moved->next_time != UINT64_MAX)
            slicer->cursors.items[kept++] = *moved;
    }
    slicer->cursors.count = kept;
}

/* Aims at half a batch, so that most trials fit. */
static void adjust_slice_length(struct slicer *slicer)
{
    const struct jr_batch *batch = &slicer->batch;
    const size_t fill =
        JR_MAX(batch->call_count, batch->event_count * (JR_BATCH_CALLS / JR_BATCH_EVENTS));
    const __uint128_t slice_length = (__uint128_t)slicer->slice_length * (JR_BATCH_CALLS / 2) /
                                     JR_MAX(fill, (size_t)JR_BATCH_CALLS / 8);
    slicer->slice_length = (uint64_t)JR_MIN(slice_length + 1, (__uint128_t)JR_MAX_TIME);
}

/* A virtual thread's segments lie in several streams; its own sequence orders them. */
static int compare_segments(const void *a, const void *b)
{
    const struct jr_segment *first = a;
    const struct jr_segment *second = b;
    int order = jr_compare(first->thread, second->thread);
    if (order == 0)
        order = jr_compare(first->sequence, second->sequence);
    if (order == 0)
        order = jr_compare(first->first_event, second->first_event);
    return order != 0 ? order : jr_compare(first->first_call, second->first_call);
}

/* `floor` is the thread's time so far. Within a segment, time is already in order. */
static bool add_segment(struct jr_batch *batch, const struct jr_segment *segment, uint64_t *floor,
                        struct jr_slice *slice)
{
    struct jr_call *calls = batch->calls + segment->first_call;
    const size_t count = segment->end_call - segment->first_call;
    const uint64_t start = *floor;
    for (size_t i = 0; i < count && calls[i].time < start; i++)
        calls[i].time = start;
    if (count > 0)
        *floor = calls[count - 1].time;

    for (uint32_t i = segment->first_event; i < segment->end_event; i++) {
        struct jr_event *event = &batch->events[i];
        event->time = JR_MAX(event->time, start);
        *floor = JR_MAX(*floor, event->time);
        if (!jr_slice_add_event(slice, event))
            return false;
        slice->events.items[slice->events.count - 1].position +=
            event->position - segment->first_call;
    }
    return count == 0 || jr_slice_claim(slice, segment->thread, segment->first_call, count);
}

static bool add_segments(const struct jr_catalogue *catalogue, struct jr_batch *batch,
                         uint64_t start, struct jr_slice *slice)
{
    qsort(batch->segments, batch->segment_count, sizeof *batch->segments, compare_segments);
    uint64_t floor = start;
    for (size_t i = 0; i < batch->segment_count; i++) {
        const struct jr_segment *segment = &batch->segments[i];
        /* A system thread is written by many streams at once, and has no order but time. */
        if (i == 0 || segment->thread != segment[-1].thread ||
            catalogue->threads.items[segment->thread].kind == JR_THREAD_SYSTEM)
            floor = start;
        if (!add_segment(batch, segment, &floor, slice))
            return false;
    }
    return true;
}

static int compare_order(const void *a, const void *b)
{
    const struct jr_heap_entry *first = a;
    const struct jr_heap_entry *second = b;
    return jr_heap_less(*first, *second) ? -1 : 1;
}

/* At one instant, events stay as they were added, but for a JVM's end, which goes last. */
static bool sort_events(struct slicer *slicer, struct jr_slice *slice)
{
    const size_t count = slice->events.count;
    if (count == 0)
        return true;
    if (!JR_RESERVE(slicer->order, count) || !JR_RESERVE(slicer->sorted, count))
        return false;
    struct jr_heap_entry *order = slicer->order.items;
    for (uint32_t i = 0; i < count; i++) {
        const struct jr_event *event = &slice->events.items[i];
        order[i] =
            (struct jr_heap_entry){event->time, jr_map_pair(event->kind == JR_EVENT_JVM_END, i)};
    }
    qsort(order, count, sizeof *order, compare_order);
    jr_events sorted = slicer->sorted;
    sorted.count = count;
    for (size_t i = 0; i < count; i++)
        sorted.items[i] = slice->events.items[(uint32_t)order[i].value];
    slicer->sorted = slice->events;
    slice->events = sorted;
    return true;
}

/*
 * Puts the batch, which was decoded stream by stream, into the order of a slice. The timed events
 * from `first_timed` up to the next one take their places by time alone.
 */
static bool assemble(struct slicer *slicer, size_t first_timed, struct jr_slice *slice)
{
    const size_t timed_count = slicer->next_timed - first_timed;
    for (size_t i = 0; i < timed_count; i++)
        if (!jr_slice_add_event(slice, &slicer->timed.items[first_timed + i]))
            return false;
    if (!add_segments(slicer->catalogue, &slicer->batch, slicer->time, slice) ||
        !jr_slice_seal(slice))
        return false;
    for (size_t i = 0; i < timed_count; i++) {
        struct jr_event *event = &slice->events.items[i];
        const struct jr_run *run = jr_slice_run(slice, event->thread);
        event->position = run != NULL ? jr_calls_before(slice, run, event->time) : 0;
    }
    return sort_events(slicer, slice);
}

static bool next(struct jr_slice_source *source, struct jr_slice *slice, struct jr_error *error)
{
    struct slicer *slicer = (struct slicer *)source;
    if (slicer->next_timed == slicer->timed.count)
        return false;
    if (!JR_RESERVE(slice->calls, (size_t)JR_BATCH_CALLS + 1))
        return jr_fail_memory(error);
    slicer->batch.calls = slice->calls.items;
    const uint64_t start = earliest(slicer);
    uint64_t horizon = 0;
    for (;; slicer->slice_length = slicer->slice_length / 4 + 1) {
        const uint64_t wanted = JR_MIN(start + slicer->slice_length, slicer->catalogue->end + 1);
        horizon = try_horizon(slicer, wanted);
        /* More than a batch at one instant is split over several slices. */
        if (horizon == wanted || slicer->slice_length == 1)
            break;
    }
    accept_trial(slicer);
    adjust_slice_length(slicer);

    const size_t first_timed = slicer->next_timed;
    while (slicer->next_timed < slicer->timed.count &&
           slicer->timed.items[slicer->next_timed].time < horizon)
        slicer->next_timed++;
    slice->end = JR_MIN(horizon, slicer->catalogue->end);
    const bool assembled = assemble(slicer, first_timed, slice);
    slicer->time = slice->end;
    return assembled || jr_fail_memory(error);
}

static void close_slicer(struct jr_slice_source *source)
{
    struct slicer *slicer = (struct slicer *)source;
    free(slicer->cursors.items);
    free(slicer->moved.items);
    free(slicer->timed.items);
    free(slicer->order.items);
    free(slicer->sorted.items);
    free(slicer);
}

struct jr_slice_source *jr_slicer_open(jr_recordings *recordings,
                                       const struct jr_catalogue *catalogue, struct jr_error *error)
{
    struct slicer *slicer = calloc(1, sizeof *slicer);
    if (slicer == NULL) {
        jr_fail_memory(error);
        return NULL;
    }
    slicer->source = (struct jr_slice_source){.next = next, .seek = restart, .close = close_slicer};
    slicer->recordings = recordings;
    slicer->catalogue = catalogue;
    if ((list_timed(slicer) || jr_fail_memory(error)) && restart(&slicer->source, 0, error))
        return &slicer->source;
    close_slicer(&slicer->source);
    return NULL;
}
