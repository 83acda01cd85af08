#include "html/slow.h"

#include "explain/advice.h"

#include <stdlib.h>

enum {
    MOST_LINES = 40, /* of a cause */
    /* Gains take a reading of the trace each, so only so many of the slowest get them. */
    MOST_ADVISED = 3
};

void jr_slow_calls_choose(struct jr_slow_calls *slow, const struct jr_rows *rows)
{
    jr_executions *calls = &slow->ranking.slowest;
    jr_ranking_finish(&slow->ranking);
    size_t kept = 0;
    for (size_t i = 0; i < calls->count; i++)
        if (rows->numbers[calls->items[i].thread] != 0)
            calls->items[kept++] = calls->items[i];
        else
            free(calls->items[i].values);
    calls->count = kept;
}

static void write_outline(const struct jr_paths *paths, size_t execution,
                          const struct jr_rows *rows, struct jr_json *json)
{
    jr_intervals outline = {0};
    if (!jr_path_outline(&outline, paths, execution))
        jr_fail_memory(json->output->error);
    jr_json_open(json, "steps", '[');
    for (const struct jr_interval *part = outline.items; part < JR_END(outline); part++)
        JR_JSON_COUNTS(json, part->start, part->end - part->start, rows->numbers[part->thread]);
    jr_json_close(json, ']');
    free(outline.items);
}

static void write_causes(struct jr_query *query, const struct jr_paths *paths, size_t execution,
                         bool has_gains, struct jr_json *json)
{
    struct jr_causes causes;
    struct jr_advice advice = {0};
    if (jr_causes_find(&causes, query->catalogue, paths, execution, query->error) && has_gains)
        advice = jr_advice_for(&paths->executions[execution], &causes, query);
    jr_json_text(json, "best", advice.best);
    jr_json_text(json, "pair", advice.pair);
    jr_json_text(json, "doubt", advice.doubt);
    jr_json_count(json, "queued", causes.queue_ns + causes.loop_ns + causes.carrier_ns);
    jr_json_open(json, "causes", '[');
    for (const struct jr_cause *cause = causes.largest; cause < causes.largest + causes.count;
         cause++) {
        jr_json_open(json, NULL, '{');
        jr_json_count(json, "duration", cause->duration);
        jr_json_text(json, "gain", advice.gains[cause - causes.largest]);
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

static void write_call(struct jr_query *query, const struct jr_paths *paths, size_t execution,
                       size_t rank, const struct jr_rows *rows, struct jr_labels *labels,
                       struct jr_json *json)
{
    const struct jr_execution *call = &paths->executions[execution];
    jr_json_open(json, NULL, '{');
    jr_json_count(json, "rank", rank);
    jr_json_number(json, "row", rows->numbers[call->thread]);
    jr_json_number(json, "depth", call->depth);
    jr_json_count(json, "start", call->start);
    jr_json_count(json, "duration", call->duration);
    jr_json_number(json, "method", jr_label_of_execution(labels, call));
    jr_json_number(json, "isOpen", call->starts_earlier || call->ends_later);
    jr_json_text(json, "values", call->values);
    jr_json_count(json, "request",
                  call->kind == JR_EXECUTION_REQUEST ? jr_page_request(call->request) : 0);
    if (call->kind != JR_EXECUTION_THREAD)
        jr_json_text_and_free(json, "glob", jr_execution_glob(query->catalogue, call));
    write_causes(query, paths, execution, rank < MOST_ADVISED, json);
    write_outline(paths, execution, rows, json);
    jr_json_close(json, '}');
}

static int compare_starts(const void *left, const void *right, void *context)
{
    const struct jr_execution *calls = context;
    const size_t a = *(const size_t *)left;
    const size_t b = *(const size_t *)right;
    return calls[a].start != calls[b].start ? jr_compare(calls[a].start, calls[b].start)
                                            : jr_compare(a, b);
}

/* In the order of their starts. */
void jr_slow_calls_write(struct jr_slow_calls *slow, const struct jr_rows *rows,
                         struct jr_query *query, struct jr_labels *labels, struct jr_json *json)
{
    const jr_executions *calls = &slow->ranking.slowest;
    size_t ranks[JR_MOST_SLOW_CALLS];
    for (size_t i = 0; i < calls->count; i++)
        ranks[i] = i;
    qsort_r(ranks, calls->count, sizeof *ranks, compare_starts, calls->items);
    const uint64_t long_gap = jr_long_gap(query->catalogue);
    jr_json_open(json, "slowCalls", '[');
    for (size_t first = 0; first < calls->count && !jr_failed(query->error);) {
        struct jr_execution executions[JR_MOST_SLOW_CALLS];
        struct jr_paths paths = {executions, .earlier = &slow->history};
        for (uint64_t end = calls->items[ranks[first]].start; first + paths.count < calls->count;) {
            const struct jr_execution *call = &calls->items[ranks[first + paths.count]];
            if (call->start > end + long_gap)
                break;
            end = JR_MAX(end, jr_execution_end(call));
            executions[paths.count++] = *call;
        }
        const size_t count = paths.count;
        jr_paths_find(&paths, query->trace, query->selection, query->error);
        for (size_t i = 0; i < count && !jr_failed(query->error); i++)
            write_call(query, &paths, i, ranks[first + i], rows, labels, json);
        jr_paths_free(&paths);
        first += count;
    }
    jr_json_close(json, ']');
}
