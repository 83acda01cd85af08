#include "model/slice.h"

#include <stdlib.h>
#include <string.h>

static struct jr_run *run_for(struct jr_slice *slice, uint32_t thread, size_t first)
{
    const uint64_t number = jr_map_get(&slice->run_of, thread);
    if (number != 0)
        return &slice->runs.items[number - 1];
    if (!JR_PUSH(slice->runs, (struct jr_run){thread, (uint32_t)first, 0}) ||
        !jr_map_set(&slice->run_of, thread, slice->runs.count))
        return NULL;
    return &slice->runs.items[slice->runs.count - 1];
}

bool jr_slice_claim(struct jr_slice *slice, uint32_t thread, size_t first, size_t count)
{
    struct jr_run *run = run_for(slice, thread, first);
    if (run == NULL)
        return false;
    const uint32_t index = (uint32_t)(run - slice->runs.items);
    const size_t made = slice->additions.count;
    struct jr_run *additions = slice->additions.items;
    if (made > 0 && additions[made - 1].thread == index &&
        additions[made - 1].first + additions[made - 1].count == first)
        additions[made - 1].count += (uint32_t)count;
    else if (!JR_PUSH(slice->additions, (struct jr_run){index, (uint32_t)first, (uint32_t)count}))
        return false;
    run->count += (uint32_t)count;
    slice->calls.count += count;
    return true;
}

struct jr_call *jr_slice_extend(struct jr_slice *slice, uint32_t thread, size_t count)
{
    const size_t first = slice->calls.count;
    return JR_RESERVE(slice->calls, first + count) && jr_slice_claim(slice, thread, first, count)
               ? slice->calls.items + first
               : NULL;
}

bool jr_slice_add_calls(struct jr_slice *slice, uint32_t thread, const struct jr_call *calls,
                        size_t count)
{
    if (count == 0)
        return true;
    struct jr_call *room = jr_slice_extend(slice, thread, count);
    return room != NULL && memcpy(room, calls, count * sizeof *calls) != NULL;
}

bool jr_slice_add_event(struct jr_slice *slice, const struct jr_event *event)
{
    if ((event->text_length > 0 &&
         !jr_bytes_append(&slice->text, event->text, event->text_length)) ||
        !JR_PUSH(slice->events, *event))
        return false;
    const struct jr_run *run = jr_slice_run(slice, event->thread);
    slice->events.items[slice->events.count - 1].position = run != NULL ? run->count : 0;
    return true;
}

static bool group_by_thread(struct jr_slice *slice)
{
    if (!JR_RESERVE(slice->spare, slice->calls.count))
        return false;
    uint32_t first = 0;
    for (size_t i = 0; i < slice->runs.count; i++) {
        struct jr_run *run = &slice->runs.items[i];
        run->first = first;
        first += run->count;
        run->count = 0;
    }
    for (size_t i = 0; i < slice->additions.count; i++) {
        const struct jr_run *addition = &slice->additions.items[i];
        struct jr_run *run = &slice->runs.items[addition->thread];
        memcpy(slice->spare.items + run->first + run->count, slice->calls.items + addition->first,
               addition->count * sizeof(struct jr_call));
        run->count += addition->count;
    }
    const jr_calls grouped = {slice->spare.items, slice->calls.count, slice->spare.capacity};
    slice->spare = slice->calls;
    slice->calls = grouped;
    return true;
}

bool jr_slice_seal(struct jr_slice *slice)
{
    size_t offset = 0;
    for (size_t i = 0; i < slice->events.count; i++) {
        struct jr_event *event = &slice->events.items[i];
        event->text = event->text_length > 0 ? (const char *)slice->text.items + offset : "";
        offset += event->text_length;
    }
    return slice->additions.count == slice->runs.count || group_by_thread(slice);
}

struct ranked_event {
    uint64_t rank;
    struct jr_event event;
};

static int compare_ranks(const void *a, const void *b)
{
    return jr_compare(((const struct ranked_event *)a)->rank,
                      ((const struct ranked_event *)b)->rank);
}

static bool sort_by_thread(struct jr_event *events, size_t count)
{
    struct ranked_event *ranked = malloc(count * sizeof *ranked);
    if (ranked == NULL)
        return false;
    for (uint32_t i = 0; i < count; i++)
        ranked[i] = (struct ranked_event){jr_map_pair(events[i].thread, i), events[i]};
    qsort(ranked, count, sizeof *ranked, compare_ranks);
    for (size_t i = 0; i < count; i++)
        events[i] = ranked[i].event;
    free(ranked);
    return true;
}

bool jr_slice_order_by_thread(struct jr_slice *slice)
{
    struct jr_event *events = slice->events.items;
    for (size_t first = 0, end = 0; first < slice->events.count; first = end) {
        bool is_ordered = true;
        for (end = first + 1; end < slice->events.count && events[end].time == events[first].time;
             end++)
            is_ordered &= events[end - 1].thread <= events[end].thread;
        if (!is_ordered && !sort_by_thread(events + first, end - first))
            return false;
    }
    return true;
}

uint32_t jr_calls_before(const struct jr_slice *slice, const struct jr_run *run, uint64_t time)
{
    const struct jr_call *calls = slice->calls.items + run->first;
    uint32_t low = 0;
    for (uint32_t high = run->count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (calls[middle].time < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void jr_slice_clear(struct jr_slice *slice)
{
    jr_map_free(&slice->run_of);
    slice->is_gap = false;
    slice->unknown = (struct jr_unknown){0};
    slice->runs.count = slice->calls.count = slice->events.count = 0;
    slice->additions.count = slice->text.count = 0;
}

void jr_slice_free(struct jr_slice *slice)
{
    jr_map_free(&slice->run_of);
    free(slice->runs.items);
    free(slice->calls.items);
    free(slice->events.items);
    free(slice->additions.items);
    free(slice->spare.items);
    free(slice->text.items);
    *slice = (struct jr_slice){0};
}

static void gather_calls(struct jr_flow *flow, uint32_t thread, const struct jr_call *calls,
                         size_t count)
{
    const struct jr_gatherer *gatherer = (struct jr_gatherer *)flow;
    if (!jr_slice_add_calls(gatherer->slice, thread, calls, count))
        jr_fail_memory(gatherer->error);
}

static void gather_event(struct jr_flow *flow, const struct jr_event *event)
{
    const struct jr_gatherer *gatherer = (struct jr_gatherer *)flow;
    if (!jr_slice_add_event(gatherer->slice, event))
        jr_fail_memory(gatherer->error);
}

static void gather_end(struct jr_flow *flow, uint64_t time)
{
    ((struct jr_gatherer *)flow)->slice->end = time;
}

struct jr_gatherer jr_gather(struct jr_slice *slice, struct jr_error *error)
{
    return (struct jr_gatherer){{gather_calls, gather_event, gather_end, gather_end}, slice, error};
}
