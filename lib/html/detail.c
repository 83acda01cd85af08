/* Replays a window around each slow call again, and keeps what the first replay had to drop. */
#include "html/slow.h"

#include <stdlib.h>

enum {
    MOST_SPANS = 100000, /* in all the windows */
    MARGIN = 20          /* a window is longer than its call by at most this part, on each side */
};

struct window {
    uint64_t from, to;
};

struct detail {
    struct jr_sink sink;
    struct jr_spans spans;
    const struct jr_spans *coarse;
    struct window *window;
    size_t limit;
    struct jr_error stop; /* the replay's, which a full window fails */
    bool is_full;
};

static size_t count_spans(const struct jr_spans *spans)
{
    return spans->calls.all.count + spans->arrows.all.count + spans->stretch_count;
}

/* What touches an edge of the window may have been cut there. A full window ends early. */
static bool takes(struct detail *detail, uint64_t start, uint64_t end)
{
    if (!detail->is_full && count_spans(&detail->spans) >= detail->limit) {
        detail->is_full = true;
        detail->window->to = JR_MIN(end, detail->window->to);
        jr_fail(&detail->stop, JR_ERROR_LIMIT, "the window is full");
    }
    return !detail->is_full && start > detail->window->from && end < detail->window->to;
}

static void begin_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)time;
    jr_spans_set_live(&((struct detail *)sink)->spans, thread->id, thread);
}

static void end_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)time;
    jr_spans_set_live(&((struct detail *)sink)->spans, thread->id, NULL);
}

static void leave(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame,
                  uint64_t time, enum jr_exit how)
{
    struct detail *detail = (struct detail *)sink;
    if (time - frame->start < detail->coarse->calls.least && takes(detail, frame->start, time))
        jr_spans_add_call(&detail->spans, thread, frame, time, how);
}

static void end_stretch(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct detail *detail = (struct detail *)sink;
    if (detail->coarse->resolution > 0 && takes(detail, thread->activity_since, time))
        jr_spans_add_stretch(&detail->spans, thread, time);
}

static void take_event(struct jr_sink *sink, struct jr_live_thread *thread,
                       const struct jr_event *event)
{
    (void)thread;
    struct detail *detail = (struct detail *)sink;
    if (event->kind != JR_EVENT_GC && takes(detail, event->time, event->time))
        jr_spans_add_event(&detail->spans, event);
}

static int compare_windows(const void *left, const void *right)
{
    return jr_compare(((const struct window *)left)->from, ((const struct window *)right)->from);
}

static size_t list_windows(const struct jr_slow_calls *slow, const struct jr_selection *selection,
                           struct window *windows)
{
    for (size_t i = 0; i < slow->count; i++) {
        const struct jr_span *call = &slow->calls[i];
        const uint64_t margin = JR_MIN(call->duration / MARGIN, JR_MILLISECOND / 10) + 1;
        windows[i] = (struct window){call->start - JR_MIN(margin, call->start - selection->from),
                                     JR_MIN(call->start + call->duration + margin, selection->to)};
    }
    qsort(windows, slow->count, sizeof *windows, compare_windows);
    return slow->count;
}

static void replay_window(struct detail *detail, const struct jr_query *query)
{
    struct jr_selection selection = *query->selection;
    selection.from = detail->window->from;
    selection.to = detail->window->to;
    detail->stop = (struct jr_error){0};
    detail->is_full = false;
    jr_replay(query->trace, &selection, &detail->sink, &detail->stop);
    if (!detail->is_full)
        jr_pass_on(query->error, &detail->stop);
}

void jr_slow_calls_write_detail(const struct jr_slow_calls *slow, const struct jr_spans *coarse,
                                const struct jr_query *query, struct jr_json *json)
{
    struct detail detail = {{.ordered = true,
                             .thread_begin = begin_thread,
                             .thread_end = end_thread,
                             .leave = leave,
                             .activity_end = end_stretch,
                             .event = take_event},
                            .coarse = coarse};
    struct window windows[JR_MOST_SLOW_CALLS];
    const bool is_coarse =
        coarse->calls.least > 0 || coarse->resolution > 0 || coarse->arrows.least > 0;
    const size_t count = is_coarse ? list_windows(slow, query->selection, windows) : 0;
    if (!jr_spans_init(&detail.spans, query->catalogue, coarse->rows, false, query->error))
        return;
    jr_json_open(json, "detailed", '[');
    uint64_t done = 0;
    for (size_t i = 0; i < count && !jr_failed(query->error); i++) {
        detail.window = &windows[i];
        windows[i].from = JR_MAX(windows[i].from, done);
        if (windows[i].from >= windows[i].to)
            continue;
        /* Many need little, so a window may take twice its share of what is left. */
        const size_t used = JR_MIN(count_spans(&detail.spans), (size_t)MOST_SPANS);
        detail.limit = used + (MOST_SPANS - used) / JR_MAX((count - i + 1) / 2, 1U);
        replay_window(&detail, query);
        done = windows[i].to;
        JR_JSON_NUMBERS(json, windows[i].from, done);
    }
    jr_json_close(json, ']');
    jr_spans_write(&detail.spans, json, "fine");
    jr_spans_free(&detail.spans);
}
