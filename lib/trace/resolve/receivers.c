#include "trace/resolve/receivers.h"

/* The first pass lists the receivers that it learnt in a later slice than their entry. */
struct late_receiver {
    struct jr_call entry;
    uint32_t thread;
};

struct resolver_receivers {
    JR_ARRAY(struct late_receiver) late;
    size_t placed;
};

/* The innermost call open at `position`, if its entry is in this run. */
static struct jr_call *open_entry(const struct jr_slice *slice, uint32_t thread, uint32_t position)
{
    if (position == 0)
        return NULL;
    struct jr_call *calls = slice->calls.items + jr_slice_run(slice, thread)->first;
    for (size_t nested = 0; position-- > 0;) {
        if (!jr_call_is_entry(&calls[position]))
            nested++;
        else if (nested-- == 0)
            return &calls[position];
    }
    return NULL;
}

static void place_late(const struct late_receiver *late, struct jr_slice *raw)
{
    const struct jr_run *run = jr_slice_run(raw, late->thread);
    if (run == NULL)
        return;
    struct jr_call *calls = raw->calls.items + run->first;
    /* It is still open at the slice's end, so of equal entries it is the last. */
    for (uint32_t i = jr_calls_before(raw, run, late->entry.time + 1);
         i-- > 0 && calls[i].time == late->entry.time;) {
        if (calls[i].step == late->entry.step && calls[i].receiver == 0) {
            calls[i].receiver = late->entry.receiver;
            return;
        }
    }
}

void jr_place_receivers(struct jr_resolver *resolver, struct jr_slice *raw)
{
    for (size_t i = 0; i < raw->events.count; i++) {
        const struct jr_event *event = &raw->events.items[i];
        struct jr_call *entry = event->kind == JR_EVENT_CONSTRUCTED
                                    ? open_entry(raw, event->thread, event->position)
                                    : NULL;
        if (entry != NULL)
            entry->receiver = (uint32_t)event->constructed.receiver;
    }
    struct resolver_receivers *receivers = resolver->receivers;
    while (!is_first_pass(resolver) && receivers->placed < receivers->late.count &&
           receivers->late.items[receivers->placed].entry.time < raw->end)
        place_late(&receivers->late.items[receivers->placed++], raw);
}

static void take_constructed(struct jr_resolver *resolver, struct resolved_thread *thread,
                             const struct jr_event *event)
{
    if (!is_first_pass(resolver) || thread->stack.count == 0)
        return;
    struct late_receiver late = {thread->stack.items[thread->stack.count - 1], thread->id};
    if (late.entry.receiver != 0)
        return;
    late.entry.receiver = (uint32_t)event->constructed.receiver;
    check_memory(resolver, JR_PUSH(resolver->receivers->late, late));
}

static int compare_receivers(const void *a, const void *b)
{
    const struct late_receiver *first = a;
    const struct late_receiver *second = b;
    const int order = jr_compare(first->entry.time, second->entry.time);
    return order != 0 ? order : jr_compare(first->entry.receiver, second->entry.receiver);
}

static void end_pass(struct jr_resolver *resolver, bool is_last)
{
    struct resolver_receivers *receivers = resolver->receivers;
    receivers->placed = 0;
    if (is_last)
        free(receivers->late.items);
    else if (is_first_pass(resolver) && receivers->late.count > 0)
        qsort(receivers->late.items, receivers->late.count, sizeof(struct late_receiver),
              compare_receivers);
}

const struct jr_stage jr_receivers_stage = {
    sizeof(struct resolver_receivers),
    .rules = {{take_constructed, .kinds = {JR_EVENT_CONSTRUCTED}}},
    .end_pass = end_pass,
};
