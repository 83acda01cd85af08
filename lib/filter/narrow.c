#include "filter/narrow.h"

/* For each of a thread's open calls, whether it was kept. */
typedef JR_ARRAY(bool) open_calls;

static void release_open_calls(void *slot)
{
    free(((open_calls *)slot)->items);
    free(slot);
}

static bool keep_selected(struct jr_narrower *narrower, uint32_t thread,
                          const struct jr_call *calls, size_t count)
{
    enum {
        BATCH = 256
    };
    struct jr_call kept[BATCH];
    size_t kept_count = 0;
    open_calls *open = jr_slot_get(&narrower->threads, thread, sizeof *open);
    for (size_t i = 0; open != NULL && i < count; i++) {
        bool keep = false;
        if (jr_call_is_entry(&calls[i])) {
            keep = narrower->selection->methods[calls[i].step - JR_STEP_ENTRY];
            if (!JR_PUSH(*open, keep))
                return false;
        } else if (open->count > 0) {
            keep = open->items[--open->count];
        }
        kept[kept_count] = calls[i];
        kept_count += keep;
        if (kept_count == BATCH || (kept_count > 0 && i + 1 == count)) {
            narrower->next->calls(narrower->next, thread, kept, kept_count);
            kept_count = 0;
        }
    }
    return open != NULL;
}

static void narrow_calls(struct jr_flow *flow, uint32_t thread, const struct jr_call *calls,
                         size_t count)
{
    struct jr_narrower *narrower = (struct jr_narrower *)flow;
    if (!narrower->selection->threads[thread])
        return;
    if (narrower->selection->all_methods)
        narrower->next->calls(narrower->next, thread, calls, count);
    else if (!keep_selected(narrower, thread, calls, count))
        jr_fail_memory(narrower->error);
}

static bool shows_thread(const struct jr_narrower *narrower, uint64_t thread)
{
    return narrower->selection->threads[thread] &&
           narrower->catalogue->threads.items[thread].end >= narrower->selection->from;
}

static bool shows_arrow(const struct jr_narrower *narrower, const struct jr_event *event)
{
    return shows_thread(narrower, event->arrow.from) && shows_thread(narrower, event->arrow.to) &&
           jr_event_end(event) < jr_window_limit(narrower->selection, narrower->catalogue);
}

static void narrow_event(struct jr_flow *flow, const struct jr_event *event)
{
    struct jr_narrower *narrower = (struct jr_narrower *)flow;
    const struct jr_selection *selection = narrower->selection;
    if (!selection->threads[event->thread] ||
        (event->kind == JR_EVENT_ARROW && !shows_arrow(narrower, event)))
        return;
    if (event->kind == JR_EVENT_THREAD_START || event->kind == JR_EVENT_THREAD_END)
        jr_slot_drop(&narrower->threads, event->thread, release_open_calls);
    struct jr_event clipped;
    if (jr_event_end(event) > selection->to) {
        clipped = *event;
        clipped.field[JR_DURATION_FIELD] = selection->to - event->time;
        event = &clipped;
    }
    narrower->next->event(narrower->next, event);
}

static void advance(struct jr_flow *flow, uint64_t time)
{
    struct jr_flow *next = ((struct jr_narrower *)flow)->next;
    next->advance(next, time);
}

static void cut(struct jr_flow *flow, uint64_t time)
{
    struct jr_narrower *narrower = (struct jr_narrower *)flow;
    jr_slots_free(&narrower->threads, release_open_calls);
    narrower->next->cut(narrower->next, time);
}

void jr_narrower_init(struct jr_narrower *narrower, const struct jr_selection *selection,
                      const struct jr_catalogue *catalogue, struct jr_flow *next,
                      struct jr_error *error)
{
    *narrower = (struct jr_narrower){
        {narrow_calls, narrow_event, advance, cut}, next, selection, catalogue, error, {0}};
}
