#include "filter/pipeline.h"

#include "base/slots.h"
#include "stages/prune.h"
#include "stages/tracker.h"
#include "stages/walk.h"

#include <string.h>

/* The first time that is past the window. One that ends with the trace has its last instant too. */
static uint64_t window_limit(const struct jr_selection *selection,
                             const struct jr_catalogue *catalogue)
{
    return selection->to + (selection->to == catalogue->end);
}

/* The stage that keeps the selected threads and methods, and clips spans to the window. */
struct narrower {
    struct jr_flow flow;
    struct jr_flow *next;
    const struct jr_selection *selection;
    const struct jr_catalogue *catalogue;
    struct jr_error *error;
    bool keeps_every_arrow;
    jr_slots threads;
};

/* For each of a thread's open calls, whether it was kept. */
typedef JR_ARRAY(bool) open_calls;

static void release_open_calls(void *slot)
{
    free(((open_calls *)slot)->items);
    free(slot);
}

static bool keep_selected(struct narrower *narrower, uint32_t thread, const struct jr_call *calls,
                          size_t count)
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
    struct narrower *narrower = (struct narrower *)flow;
    if (!narrower->selection->threads[thread])
        return;
    if (narrower->selection->all_methods)
        narrower->next->calls(narrower->next, thread, calls, count);
    else if (!keep_selected(narrower, thread, calls, count))
        jr_fail_memory(narrower->error);
}

static bool shows_thread(const struct jr_selection *selection, const struct jr_catalogue *catalogue,
                         uint64_t thread)
{
    return selection->threads[thread] && catalogue->threads.items[thread].end >= selection->from;
}

bool jr_selects_arrow(const struct jr_selection *selection, const struct jr_catalogue *catalogue,
                      const struct jr_event *arrow)
{
    return selection->threads[arrow->thread] &&
           shows_thread(selection, catalogue, arrow->arrow.from) &&
           shows_thread(selection, catalogue, arrow->arrow.to) &&
           jr_event_end(arrow) < window_limit(selection, catalogue);
}

static bool shows_innermost_call(const struct narrower *narrower, uint32_t thread)
{
    const open_calls *open = jr_slot_find(&narrower->threads, thread);
    return narrower->selection->all_methods ||
           (open != NULL && open->count > 0 && open->items[open->count - 1]);
}

/* The method that the JVM compiled, deoptimised or throttled; zero for any other event. */
static uint64_t subject_method(const struct jr_event *event)
{
    switch (event->kind) {
    case JR_EVENT_COMPILE:
        return event->compile.method;
    case JR_EVENT_CODE:
        return event->code.method;
    default:
        return event->kind == JR_EVENT_THROTTLE ? event->throttle.method : 0;
    }
}

static void narrow_event(struct jr_flow *flow, const struct jr_event *event)
{
    struct narrower *narrower = (struct narrower *)flow;
    const struct jr_selection *selection = narrower->selection;
    if (event->kind == JR_EVENT_ARROW) {
        if (narrower->keeps_every_arrow ? selection->threads[event->arrow.to]
                                        : jr_selects_arrow(selection, narrower->catalogue, event))
            narrower->next->event(narrower->next, event);
        return;
    }
    if (!selection->threads[event->thread] ||
        (!selection->all_methods && subject_method(event) != 0 &&
         !selection->methods[subject_method(event)]) ||
        (event->kind == JR_EVENT_VALUE && !shows_innermost_call(narrower, event->thread)))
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

static void narrow_advance(struct jr_flow *flow, uint64_t time)
{
    struct jr_flow *next = ((struct narrower *)flow)->next;
    next->advance(next, time);
}

static void narrow_cut(struct jr_flow *flow, uint64_t time)
{
    struct narrower *narrower = (struct narrower *)flow;
    jr_slots_free(&narrower->threads, release_open_calls);
    narrower->next->cut(narrower->next, time);
}

/* The `cut` that ends every flow frees it. */
static void init_narrower(struct narrower *narrower, const struct jr_selection *selection,
                          const struct jr_catalogue *catalogue, uint32_t options,
                          struct jr_flow *next, struct jr_error *error)
{
    *narrower = (struct narrower){{narrow_calls, narrow_event, narrow_advance, narrow_cut},
                                  next,
                                  selection,
                                  catalogue,
                                  error,
                                  (options & JR_PIPELINE_EVERY_ARROW) != 0,
                                  {0}};
}

/* The last stage of an ordered flow. It gathers a slice, then interleaves the threads' calls. */
struct orderer {
    struct jr_gatherer gatherer;
    struct jr_flow *next;
    struct jr_slice slice;
    struct jr_walk walk;
};

static void interleave(struct orderer *orderer)
{
    struct jr_error *error = orderer->gatherer.error;
    if (!jr_failed(error) && !(jr_slice_seal(&orderer->slice) &&
                               jr_walk_ordered(&orderer->walk, &orderer->slice, orderer->next)))
        jr_fail_memory(error);
    jr_slice_clear(&orderer->slice);
}

static void order_and_advance(struct jr_flow *flow, uint64_t time)
{
    struct orderer *orderer = (struct orderer *)flow;
    interleave(orderer);
    orderer->next->advance(orderer->next, time);
}

static void order_and_cut(struct jr_flow *flow, uint64_t time)
{
    struct orderer *orderer = (struct orderer *)flow;
    interleave(orderer);
    orderer->next->cut(orderer->next, time);
}

/* Before the window, slices go to the tracker, which then opens the window with what is open. */
struct window {
    uint64_t from, to, limit;
    bool is_open;
    struct jr_tracker tracker;
    struct jr_walk walk;
    struct jr_flow *next;
    /* If set, a slice that lies within the window goes here in order, which spares gathering it. */
    struct jr_flow *shortcut;
};

static void open_window(struct window *window)
{
    if (window->is_open)
        return;
    window->is_open = true;
    jr_tracker_restate(&window->tracker, window->from, window->next);
    jr_tracker_free(&window->tracker);
}

/* False once the window is over. */
static bool take_slice(struct window *window, const struct jr_slice *slice, struct jr_error *error)
{
    struct jr_flow *flow = window->is_open ? window->next : &window->tracker.flow;
    if (slice->is_gap) {
        flow->cut(flow, slice->end);
        return true;
    }
    if (window->shortcut != NULL && window->is_open && slice->end < window->limit) {
        if (!jr_walk_ordered(&window->walk, slice, window->shortcut))
            return jr_fail_memory(error);
        window->shortcut->advance(window->shortcut, slice->end);
        return true;
    }
    if (!jr_walk_start(&window->walk, slice, flow))
        return jr_fail_memory(error);
    if (!window->is_open) {
        jr_walk_until(&window->walk, window->from);
        if (slice->end < window->from)
            return true;
        open_window(window);
        window->walk.flow = window->next;
    }
    jr_walk_until(&window->walk, window->limit);
    if (slice->end >= window->limit)
        return false;
    window->next->advance(window->next, slice->end);
    return true;
}

static void read_window(struct jr_trace *trace, const struct jr_selection *selection,
                        struct jr_flow *next, struct jr_flow *shortcut, struct jr_error *error)
{
    const struct jr_catalogue *catalogue = jr_trace_catalogue(trace);
    struct window window = {.from = selection->from,
                            .to = selection->to,
                            .limit = window_limit(selection, catalogue),
                            .next = next,
                            .shortcut = shortcut};
    jr_tracker_init(&window.tracker, catalogue, error);
    const struct jr_slice *slice = NULL;
    bool goes_on = jr_trace_seek(trace, selection->from, error);
    while (goes_on && !jr_failed(error) && (slice = jr_trace_next(trace, error)) != NULL)
        goes_on = take_slice(&window, slice, error);
    open_window(&window);
    next->cut(next, window.to);
    jr_walk_free(&window.walk);
}

bool jr_pipeline_run(struct jr_trace *trace, struct jr_selection *selection, uint32_t options,
                     struct jr_flow *flow, struct jr_error *error)
{
    const struct jr_catalogue *catalogue = jr_trace_catalogue(trace);
    const bool ordered = (options & JR_PIPELINE_ORDERED) != 0;
    /* The stages are built from the last to the first: orderer, pruner, narrower, window. */
    struct narrower clipper;
    init_narrower(&clipper, selection, catalogue, options, flow, error);
    const bool has_shortcut = ordered && jr_selects_every_call(selection);
    struct orderer orderer = {.next = flow};
    if (ordered) {
        orderer.gatherer = jr_gather(&orderer.slice, error);
        orderer.gatherer.flow.advance = order_and_advance;
        orderer.gatherer.flow.cut = order_and_cut;
        flow = &orderer.gatherer.flow;
    }
    struct jr_pruner pruner = {0};
    memset(selection->dropped_calls, 0, catalogue->jvms.count * sizeof *selection->dropped_calls);
    if (selection->min_duration > 0)
        flow = jr_pruner_init(&pruner, catalogue,
                              (struct jr_threshold){.duration = selection->min_duration},
                              selection->dropped_calls, flow, error);
    struct narrower narrower;
    init_narrower(&narrower, selection, catalogue, options, flow, error);

    read_window(trace, selection, &narrower.flow, has_shortcut ? &clipper.flow : NULL, error);

    jr_pruner_free(&pruner);
    jr_slice_free(&orderer.slice);
    jr_walk_free(&orderer.walk);
    return !jr_failed(error);
}
