#include "filter/pipeline.h"

#include "filter/narrow.h"
#include "stages/prune.h"
#include "stages/tracker.h"
#include "stages/walk.h"

#include <string.h>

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
                            .limit = jr_window_limit(selection, catalogue),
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

bool jr_pipeline_run(struct jr_trace *trace, struct jr_selection *selection, bool ordered,
                     struct jr_flow *flow, struct jr_error *error)
{
    const struct jr_catalogue *catalogue = jr_trace_catalogue(trace);
    /* The stages are built from the last to the first: orderer, pruner, narrower, window. */
    struct jr_narrower clipper;
    jr_narrower_init(&clipper, selection, catalogue, flow, error);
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
    struct jr_narrower narrower;
    jr_narrower_init(&narrower, selection, catalogue, flow, error);

    read_window(trace, selection, &narrower.flow, has_shortcut ? &clipper.flow : NULL, error);

    jr_pruner_free(&pruner);
    jr_slice_free(&orderer.slice);
    jr_walk_free(&orderer.walk);
    return !jr_failed(error);
}
