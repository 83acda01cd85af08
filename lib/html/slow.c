#include "html/slow.h"

#include "path/causes.h"
#include "path/visits.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_CANDIDATES = 2000,
    /* A phase makes at least so many calls, and this part of all the trace's. */
    LEAST_IN_PHASE = 1000000,
    PHASE_PART = 32,
    MOST_LINES = 40 /* of a cause */
};

static int compare_longest_first(const void *left, const void *right)
{
    const struct jr_span *a = left;
    const struct jr_span *b = right;
    if (a->duration != b->duration)
        return jr_compare(b->duration, a->duration);
    if (a->start != b->start)
        return jr_compare(a->start, b->start);
    return jr_compare(jr_map_pair(a->row, a->place), jr_map_pair(b->row, b->place));
}

/* As a worker's loop is. */
static bool is_mostly_idle(const struct jr_spans *spans, const struct jr_span *call)
{
    const struct jr_track *track = &spans->tracks[call->row];
    const uint64_t end = call->start + call->duration;
    uint64_t idle = 0;
    for (size_t i = 0; i < track->stretches.count && track->stretches.items[i].start < end; i++) {
        const struct jr_stretch *stretch = &track->stretches.items[i];
        if (stretch->start >= call->start && stretch->start + stretch->duration <= end)
            idle += stretch->is_mixed ? (uint64_t)stretch->mixed_ns[JR_ACTIVITY_IDLE]
                    : stretch->activity == JR_ACTIVITY_IDLE ? stretch->duration
                                                            : 0;
    }
    return idle > call->duration / 2;
}

/* As a batch job's `main` is. The flame graph says more of it than a path would. */
static bool is_phase(const struct jr_spans *spans, const struct jr_span *call)
{
    const struct jr_track *track = &spans->tracks[call->row];
    uint64_t calls = 0;
    for (size_t i = 0; i < track->milestones.count; i++)
        if (track->milestones.items[i] - call->start < call->duration)
            calls += JR_MILESTONE_CALLS;
    return calls > JR_MAX((uint64_t)LEAST_IN_PHASE, spans->catalogue->calls / PHASE_PART);
}

/* A call that is most of a listed one would tell the same story again. */
static bool is_told(const struct jr_slow_calls *slow, const struct jr_span *call)
{
    for (const struct jr_span *listed = slow->calls; listed < slow->calls + slow->count; listed++)
        if (listed->row == call->row && listed->start <= call->start &&
            call->start + call->duration <= listed->start + listed->duration &&
            call->duration > listed->duration / 2)
            return true;
    return false;
}

/* NULL if the table has no row for the call. */
static const char *values_of(const struct jr_spans *spans, const struct jr_span *call,
                             const struct jr_table *table)
{
    if (table->row_count == 0)
        return NULL;
    const size_t start = jr_table_find(table, "start_ns");
    const size_t duration = jr_table_find(table, "duration_ns");
    const size_t method = jr_table_find(table, "method");
    for (size_t row = 0; row < table->row_count; row++) {
        const struct jr_cell *cells = jr_table_row(table, row);
        if ((uint64_t)cells[start].number == call->start &&
            (uint64_t)cells[duration].number == call->duration &&
            strcmp(cells[method].text, spans->catalogue->methods.items[call->what].label) == 0)
            return cells[jr_table_find(table, "values")].text;
    }
    return NULL;
}

/* With --values, the user has said which calls are the requests. */
void jr_slow_calls_choose(struct jr_slow_calls *slow, struct jr_spans *spans,
                          const struct jr_table *values)
{
    struct jr_span *calls = spans->calls.all.items;
    const size_t count = spans->calls.all.count;
    if (count == 0)
        return;
    qsort(calls, count, sizeof *calls, compare_longest_first);
    for (size_t i = 0; i < count && slow->count < JR_MOST_SLOW_CALLS; i++) {
        const char *text = values_of(spans, &calls[i], values);
        if (text != NULL) {
            slow->values[slow->count] = text;
            slow->calls[slow->count++] = calls[i];
        }
    }
    const size_t candidates = slow->count == 0 ? JR_MIN(count, (size_t)MOST_CANDIDATES) : 0;
    for (size_t i = 0; i < candidates && slow->count < JR_MOST_SLOW_CALLS; i++)
        if (!is_told(slow, &calls[i]) && !is_phase(spans, &calls[i]) &&
            !is_mostly_idle(spans, &calls[i]))
            slow->calls[slow->count++] = calls[i];
}

static void write_visits(const struct jr_paths *paths, size_t subject, const struct jr_rows *rows,
                         struct jr_json *json)
{
    jr_visits visits = {0};
    if (!jr_visits_list(&visits, paths, subject))
        jr_fail_memory(json->output->error);
    jr_json_open(json, "steps", '[');
    for (size_t i = 0; i < visits.count; i++)
        JR_JSON_COUNTS(json, visits.items[i].start, visits.items[i].duration,
                       rows->numbers[visits.items[i].thread]);
    jr_json_close(json, ']');
    free(visits.items);
}

static void write_causes(const struct jr_catalogue *catalogue, const struct jr_paths *paths,
                         size_t subject, struct jr_json *json)
{
    struct jr_causes causes;
    if (!jr_causes_find(&causes, catalogue, paths, subject))
        jr_fail_memory(json->output->error);
    jr_json_open(json, "causes", '[');
    for (const struct jr_cause *cause = causes.largest; cause < causes.largest + causes.count;
         cause++) {
        jr_json_open(json, NULL, '{');
        jr_json_count(json, "duration", cause->duration);
        jr_json_text(json, "remedy", cause->remedy);
        jr_json_open(json, "lines", '[');
        for (size_t i = 0; i < JR_MIN(cause->lines.count, (size_t)MOST_LINES); i++)
            jr_json_text(json, NULL, cause->lines.items[i]);
        jr_json_close(json, ']');
        jr_json_close(json, '}');
    }
    jr_json_close(json, ']');
    jr_json_count(json, "otherCauses", causes.smaller_duration);
    jr_causes_free(&causes);
}

static void write_call(const struct jr_slow_calls *slow, const struct jr_paths *paths,
                       size_t subject, size_t rank, const struct jr_rows *rows,
                       struct jr_labels *labels, struct jr_json *json)
{
    const struct jr_span *call = &slow->calls[rank];
    jr_json_open(json, NULL, '{');
    jr_json_count(json, "rank", rank);
    jr_json_number(json, "row", call->row);
    jr_json_number(json, "depth", call->place);
    jr_json_count(json, "start", call->start);
    jr_json_count(json, "duration", call->duration);
    jr_json_number(json, "method", jr_label_of_method(labels, call->what));
    jr_json_number(json, "isOpen", call->is_open);
    jr_json_text(json, "values", slow->values[rank]);
    write_causes(labels->catalogue, paths, subject, json);
    write_visits(paths, subject, rows, json);
    jr_json_close(json, '}');
}

static int compare_starts(const void *left, const void *right, void *context)
{
    const struct jr_span *calls = context;
    const size_t a = *(const size_t *)left;
    const size_t b = *(const size_t *)right;
    return calls[a].start != calls[b].start ? jr_compare(calls[a].start, calls[b].start)
                                            : jr_compare(a, b);
}

/* In the order of their starts. */
void jr_slow_calls_write(struct jr_slow_calls *slow, const struct jr_rows *rows,
                         struct jr_query *query, struct jr_labels *labels, struct jr_json *json)
{
    size_t ranks[JR_MOST_SLOW_CALLS];
    for (size_t i = 0; i < slow->count; i++)
        ranks[i] = i;
    qsort_r(ranks, slow->count, sizeof *ranks, compare_starts, slow->calls);
    const uint64_t long_gap = jr_long_gap(query->catalogue);
    jr_json_open(json, "slowCalls", '[');
    for (size_t first = 0; first < slow->count && !jr_failed(query->error);) {
        struct jr_subject subjects[JR_MOST_SLOW_CALLS];
        struct jr_paths paths = {.subjects = subjects, .history = slow->history};
        for (uint64_t end = slow->calls[ranks[first]].start; first + paths.count < slow->count;) {
            const struct jr_span *call = &slow->calls[ranks[first + paths.count]];
            if (call->start > end + long_gap)
                break;
            end = JR_MAX(end, call->start + call->duration);
            subjects[paths.count++] =
                (struct jr_subject){call->start, call->duration, rows->all.items[call->row].thread,
                                    .method = call->what, .is_open = call->is_open};
        }
        const size_t count = paths.count;
        jr_paths_find(&paths, query->trace, query->selection, query->error);
        for (size_t i = 0; i < count && !jr_failed(query->error); i++)
            write_call(slow, &paths, i, ranks[first + i], rows, labels, json);
        jr_paths_free(&paths);
        first += count;
    }
    jr_json_close(json, ']');
}
