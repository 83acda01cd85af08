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
    /* These are the window being filled, the last of this replay, and the last of all. */
    struct window *window, *last, *last_of_all;
    size_t limit;
    struct jr_error stop; /* the replay's, which is failed to end it */
    bool has_stopped;
};

static size_t count_spans(const struct jr_spans *spans)
{
    return spans->calls.all.count + spans->work.all.count + spans->arrows.all.count +
           spans->stretch_count;
}

/* Many windows need little, so one may take twice its share of what is left. */
static void begin_window(struct detail *detail, struct window *window)
{
    const size_t used = JR_MIN(count_spans(&detail->spans), (size_t)MOST_SPANS);
    detail->window = window;
    detail->limit = used + (MOST_SPANS - used) / ((size_t)(detail->last_of_all - window) / 2 + 1);
}

/* What touches an edge of a window may have been cut there. A full window ends early. */
static bool takes(struct detail *detail, uint64_t start, uint64_t end)
{
    if (!detail->has_stopped && count_spans(&detail->spans) >= detail->limit)
        detail->window->to = JR_MAX(detail->window->from, JR_MIN(end, detail->window->to));
    while (end >= detail->window->to && detail->window < detail->last)
        begin_window(detail, detail->window + 1);
    if (end >= detail->window->to && !detail->has_stopped && !jr_failed(&detail->stop)) {
        detail->has_stopped = true;
        jr_fail(&detail->stop, JR_ERROR_LIMIT, "the last window is over");
    }
    return !detail->has_stopped && start > detail->window->from && end < detail->window->to;
}

static void end_wait(struct jr_sink *sink, struct jr_live_thread *thread,
                     const struct jr_wait *wait)
{
    struct detail *detail = (struct detail *)sink;
    if (!detail->has_stopped && wait->end > detail->window->from)
        jr_spans_add_wait(&detail->spans, thread->id, wait);
}

static void end_work(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct detail *detail = (struct detail *)sink;
    if (time - thread->request_since < detail->coarse->work.least &&
        takes(detail, thread->request_since, time))
        jr_spans_add_work(&detail->spans, thread, time);
}

static void leave(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame,
                  uint64_t time, enum jr_exit how)
{
    (void)how;
    struct detail *detail = (struct detail *)sink;
    if (time - frame->start < detail->coarse->calls.least && takes(detail, frame->start, time))
        jr_spans_add_call(&detail->spans, thread, frame, time);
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
    for (size_t i = 0; i < slow->ranking.slowest.count; i++) {
        const struct jr_execution *call = &slow->ranking.slowest.items[i];
        const uint64_t margin = JR_MIN(call->duration / MARGIN, JR_MILLISECOND / 10) + 1;
        windows[i] = (struct window){call->start - JR_MIN(margin, call->start - selection->from),
                                     JR_MIN(call->start + call->duration + margin, selection->to)};
    }
    qsort(windows, slow->ranking.slowest.count, sizeof *windows, compare_windows);
    size_t count = 0;
    for (size_t i = 0; i < slow->ranking.slowest.count; i++) {
        const uint64_t done = count > 0 ? windows[count - 1].to : 0;
        if (windows[i].to > done)
            windows[count++] = (struct window){JR_MAX(windows[i].from, done), windows[i].to};
    }
    return count;
}

/* One replay covers `first` and the windows that follow it closely. */
static void replay_from(struct detail *detail, struct window *first, const struct jr_query *query)
{
    detail->last = first;
    while (detail->last < detail->last_of_all &&
           detail->last[1].from - detail->last->to <= jr_long_gap(query->catalogue))
        detail->last++;
    struct jr_selection selection = *query->selection;
    selection.from = first->from;
    selection.to = detail->last->to;
    detail->stop = (struct jr_error){0};
    detail->has_stopped = false;
    begin_window(detail, first);
    jr_replay(query->trace, &selection, &detail->sink, &detail->stop);
    if (!detail->has_stopped)
        jr_pass_on(query->error, &detail->stop);
}

void jr_slow_calls_write_detail(const struct jr_slow_calls *slow, const struct jr_spans *coarse,
                                const struct jr_query *query, struct jr_labels *labels,
                                struct jr_json *json)
{
    struct detail detail = {{.ordered = true,
                             .wait_end = end_wait,
                             .work_end = end_work,
                             .leave = leave,
                             .activity_end = end_stretch,
                             .event = take_event},
                            .coarse = coarse};
    struct window windows[JR_MOST_SLOW_CALLS];
    const bool is_coarse = coarse->calls.least > 0 || coarse->work.least > 0 ||
                           coarse->resolution > 0 || coarse->arrows.least > 0;
    const size_t count = is_coarse ? list_windows(slow, query->selection, windows) : 0;
    if (!jr_spans_init(&detail.spans, query->catalogue, coarse->rows, false, query->error))
        return;
    detail.last_of_all = &windows[count > 0 ? count - 1 : 0];
    for (size_t i = 0; i < count && !jr_failed(query->error);
         i = (size_t)(detail.last - windows) + 1)
        replay_from(&detail, &windows[i], query);
    jr_json_open(json, "detailed", '[');
    for (size_t i = 0; i < count; i++)
        JR_JSON_COUNTS(json, windows[i].from, windows[i].to);
    jr_json_close(json, ']');
    jr_spans_write(&detail.spans, labels, json, "fine");
    jr_spans_free(&detail.spans);
}
