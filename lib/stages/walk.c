#include "stages/walk.h"

#include <stdlib.h>

bool jr_walk_start(struct jr_walk *walk, const struct jr_slice *slice, struct jr_flow *flow)
{
    walk->slice = slice;
    walk->flow = flow;
    walk->next_event = walk->delivered.count = walk->next_calls.count = 0;
    return JR_EXTEND(walk->delivered, slice->runs.count);
}

static void deliver(struct jr_walk *walk, const struct jr_run *run, uint32_t position)
{
    uint32_t *delivered = &walk->delivered.items[run - walk->slice->runs.items];
    const uint32_t from = *delivered;
    if (position <= from)
        return;
    *delivered = position;
    walk->flow->calls(walk->flow, run->thread, walk->slice->calls.items + run->first + from,
                      position - from);
}

void jr_walk_event(struct jr_walk *walk)
{
    const struct jr_event *event = &walk->slice->events.items[walk->next_event++];
    if (event->position > 0)
        deliver(walk, jr_slice_run(walk->slice, event->thread), event->position);
    walk->flow->event(walk->flow, event);
}

void jr_walk_thread(struct jr_walk *walk, uint32_t thread, uint64_t time)
{
    const struct jr_run *run = jr_slice_run(walk->slice, thread);
    if (run != NULL)
        deliver(walk, run, jr_calls_before(walk->slice, run, time));
}

void jr_walk_until(struct jr_walk *walk, uint64_t time)
{
    const struct jr_slice *slice = walk->slice;
    while (walk->next_event < slice->events.count &&
           slice->events.items[walk->next_event].time < time)
        jr_walk_event(walk);
    for (size_t i = 0; i < slice->runs.count; i++) {
        const struct jr_run *run = &slice->runs.items[i];
        deliver(walk, run, time > slice->end ? run->count : jr_calls_before(slice, run, time));
    }
}

/* The heap has each run by the time of its next call. Its value is the run's thread and index. */
static void deliver_in_order(struct jr_walk *walk, uint64_t until)
{
    jr_heap *heap = &walk->next_calls;
    while (heap->count > 0 && heap->items[0].key < until) {
        const uint64_t value = heap->items[0].value;
        struct jr_heap_entry rival = {until, 0};
        for (size_t child = 1; child <= 2 && child < heap->count; child++)
            if (jr_heap_less(heap->items[child], rival))
                rival = heap->items[child];

        const struct jr_run *run = &walk->slice->runs.items[(uint32_t)value];
        const struct jr_call *calls = walk->slice->calls.items + run->first;
        const uint64_t limit = rival.key + (value < rival.value);
        uint32_t position = walk->delivered.items[(uint32_t)value];
        while (position < run->count && calls[position].time < limit)
            position++;
        deliver(walk, run, position);
        if (position == run->count)
            jr_heap_pop(heap);
        else
            jr_heap_replace_least(heap, (struct jr_heap_entry){calls[position].time, value});
    }
}

bool jr_walk_ordered(struct jr_walk *walk, const struct jr_slice *slice, struct jr_flow *flow)
{
    if (!jr_walk_start(walk, slice, flow))
        return false;
    for (uint32_t i = 0; i < slice->runs.count; i++) {
        const struct jr_run *run = &slice->runs.items[i];
        if (!jr_heap_push(&walk->next_calls, slice->calls.items[run->first].time,
                          jr_map_pair(run->thread, i)))
            return false;
    }
    while (walk->next_event < slice->events.count) {
        deliver_in_order(walk, slice->events.items[walk->next_event].time);
        jr_walk_event(walk);
    }
    deliver_in_order(walk, UINT64_MAX);
    return true;
}

void jr_walk_free(struct jr_walk *walk)
{
    free(walk->delivered.items);
    free(walk->next_calls.items);
    *walk = (struct jr_walk){0};
}
