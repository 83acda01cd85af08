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

/* A list for each row and depth: those two, and then the gap, duration and label of each span. */
static void write_levels(struct jr_span_list *list, struct jr_json *json, const char *key)
{
    sort_spans(list);
    jr_json_open(json, key, '[');
    const struct jr_span *const all = list->all.items;
    for (size_t i = 0; i < list->all.count;) {
        const struct jr_span *first = &all[i];
        jr_json_open(json, NULL, '[');
        JR_JSON_NUMBERS(json, first->row, first->place);
        for (uint64_t end = 0;
             i < list->all.count && all[i].row == first->row && all[i].place == first->place; i++) {
            jr_json_number(json, NULL, (int64_t)(all[i].start - end));
            JR_JSON_NUMBERS(json, all[i].duration, jr_json_method(json, all[i].what));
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

/* Stretches have 3, 7 or 8 numbers, as page/spans.js reads them. */
static void write_stretch(const struct jr_stretch *stretch, struct jr_json *json)
{
    JR_JSON_NUMBERS(json, stretch->duration, stretch->is_mixed ? MIXED : stretch->activity);
    if (stretch->is_mixed) {
        const size_t first = largest_share(stretch, JR_ACTIVITIES);
        const size_t second = largest_share(stretch, first);
        JR_JSON_NUMBERS(json, first, percent_of(stretch, first), second,
                        percent_of(stretch, second));
    } else if (jr_stretch_is_wait(stretch->activity)) {
        const struct jr_site site =
            jr_site_of(json->catalogue, stretch->frame, stretch->method, NULL);
        const struct jr_site waker_site =
            jr_site_of(json->catalogue, stretch->waker_frame, 0, NULL);
        const uint64_t end = stretch->start + stretch->duration;
        JR_JSON_NUMBERS(json, jr_json_object(json, stretch->lock, stretch->target),
                        jr_json_site(json, site), stretch->waker, jr_json_site(json, waker_site),
                        stretch->waker != 0 ? end - JR_MIN(stretch->woken, end) : 0);
    }
}

static void write_stretches(const struct jr_spans *spans, struct jr_json *json)
{
    jr_json_open(json, "stretches", '[');
    for (size_t row = 1; row < spans->rows->all.count; row++) {
        const struct jr_track *track = &spans->tracks[row];
        jr_json_open(json, NULL, '[');
        uint64_t end = 0;
        for (size_t i = 0; i < track->stretches.count; i++) {
            const struct jr_stretch *stretch = &track->stretches.items[i];
            jr_json_number(json, NULL, (int64_t)(stretch->start - end));
            write_stretch(stretch, json);
            end = stretch->start + stretch->duration;
        }
        jr_json_close(json, ']');
    }
    jr_json_close(json, ']');
}

void jr_spans_write(struct jr_spans *spans, struct jr_json *json, const char *key)
{
    jr_json_open(json, key, '{');
    jr_json_number(json, "shortestCall", (int64_t)spans->calls.least);
    jr_json_number(json, "shortestPause", (int64_t)spans->pauses.least);
    jr_json_number(json, "shortestArrow", (int64_t)spans->arrows.least);
    jr_json_number(json, "resolution", (int64_t)spans->resolution);
    write_levels(&spans->calls, json, "calls");
    write_levels(&spans->pauses, json, "pauses");
    write_stretches(spans, json);
    sort_spans(&spans->arrows);
    jr_json_open(json, "arrows", '[');
    for (size_t i = 0; i < spans->arrows.all.count; i++) {
        const struct jr_span *arrow = &spans->arrows.all.items[i];
        JR_JSON_NUMBERS(json, arrow->start, arrow->duration, arrow->weight, arrow->row,
                        arrow->place, arrow->what);
    }
    jr_json_close(json, ']');
    jr_json_close(json, '}');
}
