/*
 * Each slice takes from every stream the records before one time, the horizon. How many that will
 * be is not known in advance, so if the batch overflows, the cursors are put back and a nearer
 * horizon is tried.
 */
#include "trace/raw/slicer.h"

#include "base/heap.h"
#include "format/limits.h"
#include "trace/raw/cursor.h"
#include "trace/raw/losses.h"

#include <limits.h>
#include <stdlib.h>

enum {
    WIDEST_DIGIT = 11 /* in bits */
};

struct saved_cursor {
    struct jr_cursor *place;
    struct jr_cursor cursor;
};

typedef JR_ARRAY(struct jr_heap_entry) sort_keys;

struct slicer {
    struct jr_slice_source source;
    jr_raw_directories *directories;
    struct jr_catalogue *catalogue;
    bool has_reported;
    JR_ARRAY(struct jr_cursor) cursors;  /* those not yet at their end */
    JR_ARRAY(struct saved_cursor) saved; /* those that the last trial moved, as they were */
    jr_events timed;                     /* late events, losses and JVM ends, in time order */
    size_t next_timed;
    uint64_t time;
    uint64_t slice_length; /* how long the next slice may be */
    /* Room for sorting. A key's value is an index. */
    sort_keys order, spare_order;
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

static bool list_timed(struct slicer *slicer)
{
    jr_events *timed = &slicer->timed;
    uint32_t streams = 0;
    for (size_t i = 0; i < slicer->directories->count; i++) {
        const struct jr_raw_directory *directory = &slicer->directories->items[i];
        struct jr_jvm *jvm = &slicer->catalogue->jvms.items[directory->jvm];
        for (size_t late = 0; late < directory->late.count; late++) {
            struct jr_event event = directory->late.items[late];
            event.time =
                JR_MIN(jr_clock_time_of_monotonic(&directory->clock, event.time), jvm->end);
            if (!JR_PUSH(*timed, event))
                return false;
        }
        const struct jr_event end = {
            .time = jvm->end, .kind = JR_EVENT_JVM_END, .thread = jvm->system_thread};
        if (!jr_list_losses(directory, streams, jvm, timed) || !JR_PUSH(*timed, end))
            return false;
        streams += (uint32_t)directory->streams.count;
    }
    for (uint32_t i = 0; i < timed->count; i++)
        timed->items[i].position = i;
    if (timed->count > 0)
        qsort(timed->items, timed->count, sizeof *timed->items, compare_timed);
    return true;
}

static bool restart(struct jr_slice_source *source, uint64_t time, struct jr_error *error)
{
    struct slicer *slicer = (struct slicer *)source;
    (void)time;
    const bool reports = slicer->next_timed > 0 && !slicer->has_reported;
    slicer->has_reported |= reports;
    slicer->cursors.count = slicer->next_timed = slicer->time = 0;
    slicer->slice_length = JR_MILLISECOND;
    for (size_t i = 0; i < slicer->directories->count; i++) {
        struct jr_raw_directory *directory = &slicer->directories->items[i];
        if (reports)
            jr_report_damage(directory, slicer->catalogue, &source->damage);
        for (size_t stream = 0; stream < directory->streams.count; stream++) {
            const struct jr_cursor cursor =
                jr_cursor_start(directory, &directory->streams.items[stream], slicer->catalogue,
                                (uint32_t)slicer->cursors.count + 1);
            if (!JR_PUSH(slicer->cursors, cursor))
                return jr_fail_memory(error);
        }
    }
    return JR_RESERVE(slicer->saved, slicer->cursors.count) || jr_fail_memory(error);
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
    slicer->saved.count = 0;
    for (size_t i = 0; i < slicer->cursors.count; i++) {
        struct jr_cursor *cursor = &slicer->cursors.items[i];
        if (cursor->next_time >= horizon)
            continue;
        slicer->saved.items[slicer->saved.count++] = (struct saved_cursor){cursor, *cursor};
        const bool fits = jr_cursor_decode(cursor, horizon, batch);
        jr_cursor_unmap_pages(cursor, slicer->cursors.count);
        if (!fits)
            return horizon - 1;
    }
    return horizon;
}

static void undo_trial(struct slicer *slicer)
{
    for (size_t i = 0; i < slicer->saved.count; i++)
        *slicer->saved.items[i].place = slicer->saved.items[i].cursor;
}

static void accept_trial(struct slicer *slicer)
{
    bool any_ended = false;
    for (size_t i = 0; i < slicer->saved.count; i++) {
        const struct jr_cursor *moved = slicer->saved.items[i].place;
        moved->file->unknown = moved->unknown;
        any_ended |= moved->next_time == UINT64_MAX;
    }
    if (!any_ended)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < slicer->cursors.count; i++)
        if (slicer->cursors.items[i].next_time != UINT64_MAX)
            slicer->cursors.items[kept++] = slicer->cursors.items[i];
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

/* Sorts `order` by key, and keeps equal keys as they were. A radix sort, since keys lie close. */
static void sort_order(struct slicer *slicer, size_t count)
{
    uint64_t differing_bits = 0;
    for (size_t i = 0; i < count; i++)
        differing_bits |= slicer->order.items[i].key ^ slicer->order.items[0].key;
    /* Wider digits need fewer rounds, but each round has to clear and sum their table. */
    const uint32_t bits = count < 1 << WIDEST_DIGIT ? CHAR_BIT : WIDEST_DIGIT;
    const uint64_t mask = (1U << bits) - 1;
    for (uint32_t shift = differing_bits != 0 ? (uint32_t)__builtin_ctzll(differing_bits) : 0;
         shift < 64 && differing_bits >> shift != 0; shift += bits) {
        const sort_keys from = slicer->order;
        struct jr_heap_entry *const to = slicer->spare_order.items;
        uint32_t places[(1 << WIDEST_DIGIT) + 1];
        memset(places, 0, (mask + 2) * sizeof *places);
        for (size_t i = 0; i < count; i++)
            places[(from.items[i].key >> shift & mask) + 1]++;
        for (size_t digit = 1; digit <= mask; digit++)
            places[digit] += places[digit - 1];
        for (size_t i = 0; i < count; i++)
            to[places[from.items[i].key >> shift & mask]++] = from.items[i];
        slicer->order = slicer->spare_order;
        slicer->spare_order = from;
    }
}

static bool reserve_order(struct slicer *slicer, size_t count)
{
    return JR_RESERVE(slicer->order, count) && JR_RESERVE(slicer->spare_order, count);
}

/* By thread. A virtual thread's segments lie in several streams, and its sequence orders them. */
static void sort_segments(struct slicer *slicer)
{
    const struct jr_batch *batch = &slicer->batch;
    for (size_t i = 0; i < batch->segment_count; i++)
        slicer->order.items[i] = (struct jr_heap_entry){batch->segments[i].sequence, i};
    sort_order(slicer, batch->segment_count);
    for (size_t i = 0; i < batch->segment_count; i++)
        slicer->order.items[i].key = batch->segments[slicer->order.items[i].value].thread;
    sort_order(slicer, batch->segment_count);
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

static bool add_segments(struct slicer *slicer, struct jr_slice *slice)
{
    struct jr_batch *batch = &slicer->batch;
    if (!reserve_order(slicer, batch->segment_count))
        return false;
    sort_segments(slicer);
    const struct jr_heap_entry *order = slicer->order.items;
    uint64_t floor = slicer->time;
    for (size_t i = 0; i < batch->segment_count; i++) {
        const struct jr_segment *segment = &batch->segments[order[i].value];
        /* A system thread is written by many streams at once, and has no order but time. */
        if (i == 0 || segment->thread != order[i - 1].key ||
            slicer->catalogue->threads.items[segment->thread].kind == JR_THREAD_SYSTEM)
            floor = slicer->time;
        if (!add_segment(batch, segment, &floor, slice))
            return false;
    }
    return true;
}

/* At one instant, events stay as they were added, but for losses and then a JVM's end. */
static bool sort_events(struct slicer *slicer, struct jr_slice *slice)
{
    const size_t count = slice->events.count;
    if (count == 0)
        return true;
    if (!reserve_order(slicer, count) || !JR_RESERVE(slicer->sorted, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct jr_event *event = &slice->events.items[i];
        const uint64_t rank = event->kind == JR_EVENT_JVM_END ? 2 : event->kind == JR_EVENT_LOSS;
        slicer->order.items[i] = (struct jr_heap_entry){4 * event->time + rank, i};
    }
    sort_order(slicer, count);
    jr_events sorted = slicer->sorted;
    sorted.count = count;
    for (size_t i = 0; i < count; i++)
        sorted.items[i] = slice->events.items[slicer->order.items[i].value];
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
    if (!add_segments(slicer, slice) || !jr_slice_seal(slice))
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
        undo_trial(slicer);
    }
    for (size_t i = 0; jr_raw_files_may_have_shrunk() && i < slicer->directories->count; i++)
        if (!jr_directory_check(&slicer->directories->items[i], error))
            return false;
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
    free(slicer->saved.items);
    free(slicer->timed.items);
    free(slicer->order.items);
    free(slicer->spare_order.items);
    free(slicer->sorted.items);
    free(slicer);
}

struct jr_slice_source *jr_slicer_open(jr_raw_directories *directories,
                                       struct jr_catalogue *catalogue, struct jr_error *error)
{
    struct slicer *slicer = calloc(1, sizeof *slicer);
    if (slicer == NULL) {
        jr_fail_memory(error);
        return NULL;
    }
    slicer->source = (struct jr_slice_source){.next = next, .seek = restart, .close = close_slicer};
    slicer->directories = directories;
    slicer->catalogue = catalogue;
    if ((list_timed(slicer) || jr_fail_memory(error)) && restart(&slicer->source, 0, error))
        return &slicer->source;
    close_slicer(&slicer->source);
    return NULL;
}
