/* Lists are flat, and a start counts from the end of the span before it, which keeps them short. */
#include "html/spans.h"

#include <stdlib.h>

/* In the page's data, this stands in the place of a mixed stretch's activity. */
enum {
    MIXED = 99
};

static int compare_spans(const void *left, const void *right)
{
    const struct jr_span *a = left;
    const struct jr_span *b = right;
    if (a->row != b->row || a->place != b->place)
        return jr_compare(jr_map_pair(a->row, a->place), jr_map_pair(b->row, b->place));
    if (a->start != b->start)
        return jr_compare(a->start, b->start);
    return a->duration != b->duration ? jr_compare(a->duration, b->duration)
                                      : jr_compare(a->what, b->what);
}

static void sort_spans(struct jr_span_list *list)
{
    if (list->all.count > 0)
        qsort(list->all.items, list->all.count, sizeof *list->all.items, compare_spans);
}

/*
 * A list for each row and depth: those two, and then the gap, duration and label of each span, and
 * for work its request.
 */
static void write_levels(struct jr_span_list *list, struct jr_labels *labels, struct jr_json *json,
                         const char *key)
{
    sort_spans(list);
    jr_json_open(json, key, '[');
    const struct jr_span *const all = list->all.items;
    for (size_t i = 0; i < list->all.count;) {
        const struct jr_span *first = &all[i];
        jr_json_open(json, NULL, '[');
        JR_JSON_COUNTS(json, first->row, first->place);
        for (uint64_t end = 0;
             i < list->all.count && all[i].row == first->row && all[i].place == first->place; i++) {
            jr_json_number(json, NULL, (int64_t)(all[i].start - end));
            if (all[i].request != 0)
                JR_JSON_COUNTS(json, all[i].duration, jr_label_of_name(labels, all[i].what),
                               all[i].request);
            else
                JR_JSON_COUNTS(json, all[i].duration, jr_label_of_method(labels, all[i].what));
            end = all[i].start + all[i].duration;
        }
        jr_json_close(json, ']');
    }
    jr_json_close(json, ']');
}

static size_t largest_share(const struct jr_stretch *stretch, size_t other_than)
{
    size_t largest = other_than == 0;
    for (size_t i = 0; i < JR_ACTIVITIES; i++)
        if (i != other_than && stretch->mixed_ns[i] > stretch->mixed_ns[largest])
            largest = i;
    return largest;
}

static uint64_t percent_of(const struct jr_stretch *stretch, size_t activity)
{
    return (uint64_t)(100 * stretch->mixed_ns[activity] / (float)stretch->duration + 0.5F);
}

/* A thread that has no row is given by its name. */
static void write_thread(const struct jr_spans *spans, uint32_t thread, struct jr_json *json)
{
    struct jr_short_text spare;
    if (thread == 0 || spans->rows->numbers[thread] != 0)
        jr_json_count(json, NULL, spans->rows->numbers[thread]);
    else
        jr_json_text(json, NULL, jr_thread_label(&spans->catalogue->threads.items[thread], &spare));
}

/* Its times count from the stretch's start or end. The list stops where the rest would be zero. */
static void write_wait(const struct jr_spans *spans, const struct jr_stretch *stretch,
                       struct jr_labels *labels, struct jr_json *json)
{
    const uint64_t end = JR_MAX(stretch->wait.end, stretch->start + stretch->duration);
    jr_json_open(json, NULL, '[');
    JR_JSON_COUNTS(json, stretch->start - JR_MIN(stretch->wait.start, stretch->start),
                   end - stretch->start - stretch->duration,
                   jr_label_of_object(labels, stretch->wait.lock, stretch->wait.object),
                   jr_label_of_site(labels, stretch->wait.site),
                   (uint64_t)stretch->wait.ending << 3 |
                       (uint64_t)stretch->wait.is_waker_inferred << 2 |
                       (uint64_t)stretch->wait.is_inferred << 1 | stretch->wait.is_longer);
    if ((stretch->wait.waker | stretch->wait.holder) != 0) {
        write_thread(spans, stretch->wait.waker, json);
        JR_JSON_COUNTS(json, jr_label_of_site(labels, stretch->wait.waker_site),
                       end - JR_MIN(stretch->wait.woken_at, end));
    }
    if (stretch->wait.holder != 0) {
        write_thread(spans, stretch->wait.holder, json);
        JR_JSON_COUNTS(json, end - stretch->wait.hold_start, end - stretch->wait.hold_end);
    }
    jr_json_close(json, ']');
}

static void write_stretch(const struct jr_spans *spans, const struct jr_stretch *stretch,
                          struct jr_labels *labels, struct jr_json *json)
{
    JR_JSON_COUNTS(json, stretch->duration, stretch->is_mixed ? MIXED : stretch->activity);
    if (stretch->is_mixed) {
        const size_t first = largest_share(stretch, JR_ACTIVITIES);
        const size_t second = largest_share(stretch, first);
        JR_JSON_COUNTS(json, first, percent_of(stretch, first), second,
                       percent_of(stretch, second));
    } else if (jr_stretch_is_wait(stretch->activity)) {
        write_wait(spans, stretch, labels, json);
    }
}

static void write_stretches(const struct jr_spans *spans, struct jr_labels *labels,
                            struct jr_json *json)
{
    jr_json_open(json, "stretches", '[');
    for (size_t row = 1; row < spans->rows->all.count; row++) {
        const struct jr_row_stretches *track = &spans->tracks[row];
        jr_json_open(json, NULL, '[');
        uint64_t end = 0;
        for (size_t i = 0; i < track->stretches.count; i++) {
            const struct jr_stretch *stretch = &track->stretches.items[i];
            jr_json_number(json, NULL, (int64_t)(stretch->start - end));
            write_stretch(spans, stretch, labels, json);
            end = stretch->start + stretch->duration;
        }
        jr_json_close(json, ']');
    }
    jr_json_close(json, ']');
}

void jr_spans_write(struct jr_spans *spans, struct jr_labels *labels, struct jr_json *json,
                    const char *key)
{
    jr_json_open(json, key, '{');
    jr_json_count(json, "shortestCall", spans->calls.least);
    jr_json_count(json, "shortestPause", spans->pauses.least);
    jr_json_count(json, "shortestArrow", spans->arrows.least);
    jr_json_count(json, "resolution", spans->resolution);
    write_levels(&spans->calls, labels, json, "calls");
    jr_json_count(json, "shortestWork", spans->work.least);
    write_levels(&spans->work, labels, json, "work");
    write_levels(&spans->pauses, labels, json, "pauses");
    write_stretches(spans, labels, json);
    sort_spans(&spans->arrows);
    jr_json_open(json, "arrows", '[');
    for (size_t i = 0; i < spans->arrows.all.count; i++) {
        const struct jr_span *arrow = &spans->arrows.all.items[i];
        JR_JSON_COUNTS(json, arrow->start, arrow->duration, arrow->weight, arrow->row,
                       arrow->place);
    }
    jr_json_close(json, ']');
    jr_json_close(json, '}');
}
