#include "stages/walk.h"

#include <stdlib.h>

enum {
    /* In steps. */
    SHORT_TURN = 3,
    SHORT_TURNS_IN_A_ROW = 8,
    ALTERNATING_STEPS = 1024,
};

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

static bool requeue(jr_heap *heap, const struct jr_call *next, const struct jr_call *end,
                    uint64_t value)
{
    return next == end || jr_heap_push(heap, next->time, value);
}

/*
 * Two busy threads take turns every call or two, which no branch predictor can follow. This takes
 * the two earliest runs off the heap, and for a while picks each step from them without a branch.
 */
static void alternate(struct jr_walk *walk, uint64_t until)
{
    jr_heap *heap = &walk->next_calls;
    uint64_t values[2];
    for (size_t side = 0; side < 2; side++) {
        values[side] = heap->items[0].value;
        jr_heap_pop(heap);
    }
    const uint64_t limit = heap->count > 0 ? JR_MIN(until, heap->items[0].key) : until;
    const uint64_t low = JR_MIN(values[0], values[1]);
    const uint64_t high = JR_MAX(values[0], values[1]);
    const struct jr_run *first = &walk->slice->runs.items[(uint32_t)low];
    const struct jr_run *second = &walk->slice->runs.items[(uint32_t)high];
    const struct jr_call *calls = walk->slice->calls.items;
    uint32_t *delivered = walk->delivered.items;
    size_t a = first->first + delivered[(uint32_t)low];
    size_t b = second->first + delivered[(uint32_t)high];
    const size_t a_end = first->first + first->count;
    const size_t b_end = second->first + second->count;
    for (size_t left = JR_MIN(JR_MIN(a_end - a, b_end - b), (size_t)ALTERNATING_STEPS); left > 0;
         left--) {
        const size_t takes_b = calls[b].time < calls[a].time;
        const size_t mask = 0 - takes_b;
        const struct jr_call *call = &calls[a ^ ((a ^ b) & mask)];
        if (call->time >= limit)
            break;
        a += 1 - takes_b;
        b += takes_b;
        walk->flow->calls(walk->flow, (uint32_t)((low ^ ((low ^ high) & mask)) >> 32), call, 1);
    }
    delivered[(uint32_t)low] = (uint32_t)(a - first->first);
    delivered[(uint32_t)high] = (uint32_t)(b - second->first);
    /* These fit where they were. */
    (void)requeue(heap, &calls[a], &calls[a_end], low);
    (void)requeue(heap, &calls[b], &calls[b_end], high);
}

/* The heap has each run by the time of its next call. Its value is the run's thread and index. */
static void deliver_in_order(struct jr_walk *walk, uint64_t until)
{
    jr_heap *heap = &walk->next_calls;
    uint32_t short_turns = 0;
    while (heap->count > 0 && heap->items[0].key < until) {
        if (short_turns == SHORT_TURNS_IN_A_ROW && heap->count > 1) {
            alternate(walk, until);
            short_turns = 0;
            continue;
        }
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
        short_turns =
            position - walk->delivered.items[(uint32_t)value] <= SHORT_TURN ? short_turns + 1 : 0;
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
