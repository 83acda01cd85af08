#include "trace/raw/assemble.h"

#include "trace/raw/slicer.h"

#include <stdlib.h>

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
static bool sort_events(struct jr_assembler *assembler, struct jr_slice *slice)
{
    const size_t count = slice->events.count;
    if (count == 0)
        return true;
    if (!JR_RESERVE(assembler->order, count) || !JR_RESERVE(assembler->sorted, count))
        return false;
    struct jr_heap_entry *order = assembler->order.items;
    for (uint32_t i = 0; i < count; i++) {
        const struct jr_event *event = &slice->events.items[i];
        order[i] =
            (struct jr_heap_entry){event->time, jr_map_pair(event->kind == JR_EVENT_JVM_END, i)};
    }
    qsort(order, count, sizeof *order, compare_order);
    jr_events sorted = assembler->sorted;
    sorted.count = count;
    for (size_t i = 0; i < count; i++)
        sorted.items[i] = slice->events.items[(uint32_t)order[i].value];
    assembler->sorted = slice->events;
    slice->events = sorted;
    return true;
}

bool jr_assemble(struct jr_assembler *assembler, struct jr_batch *batch,
                 struct jr_timed_events timed, uint64_t start, struct jr_slice *slice)
{
    for (size_t i = 0; i < timed.count; i++)
        if (!jr_slice_add_event(slice, &timed.items[i]))
            return false;
    if (!add_segments(assembler->catalogue, batch, start, slice) || !jr_slice_seal(slice))
        return false;
    for (size_t i = 0; i < timed.count; i++) {
        struct jr_event *event = &slice->events.items[i];
        const struct jr_run *run = jr_slice_run(slice, event->thread);
        event->position = run != NULL ? jr_calls_before(slice, run, event->time) : 0;
    }
    return sort_events(assembler, slice);
}

void jr_assembler_free(struct jr_assembler *assembler)
{
    free(assembler->order.items);
    free(assembler->sorted.items);
}
