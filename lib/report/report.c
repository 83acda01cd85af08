#include "report/report.h"

#include "analysis/event_groups.h"

#include <stdlib.h>
#include <string.h>

struct jr_sort_keys jr_report_order(const struct jr_report *report, struct jr_sort_key first)
{
    struct jr_sort_keys order = {{first}};
    memcpy(order.keys + (first.column != NULL), report->order, sizeof report->order);
    return order;
}

static struct jr_sort_keys order_of(const struct jr_result *result)
{
    return jr_report_order(result->report, (struct jr_sort_key){result->sort, JR_DESCENDING});
}

void jr_count_skipped_stacks(struct jr_sink *sink, struct jr_live_thread *thread,
                             const struct jr_event *event)
{
    (void)thread;
    if (event->kind == JR_EVENT_SKIPPED_STACKS)
        jr_collector_of(sink)->missing_stacks += event->skipped_stacks.count;
}

static struct jr_collector *open_collector(struct jr_query *query, struct jr_result *result)
{
    const struct jr_report *report = result->report;
    const struct jr_sort_keys order = order_of(result);
    jr_table_init(&result->table, report->headings, query->error);
    if (order.keys->column != NULL)
        jr_table_limit(&result->table, order.keys, result->limit);
    struct jr_collector *collector =
        jr_query_allocate(query, 1, JR_MAX(report->size, sizeof *collector));
    if (collector == NULL)
        return NULL;
    *collector = (struct jr_collector){report->sink, query, result, .table = &result->table,
                                       .replayed = &collector->sink};
    if (report->open != NULL)
        report->open(collector);
    return collector;
}

/* The warnings that the report gives to the query become its result's. */
static void finish_collector(struct jr_collector *collector)
{
    struct jr_query *query = collector->query;
    struct jr_result *result = collector->result;
    const struct jr_report *report = result->report;
    const jr_warnings earlier = query->warnings;
    query->warnings = (jr_warnings){0};
    if (report->add_row != NULL) {
        jr_map_free(&collector->sums.places);
        for (size_t i = 0; i < collector->sums.list.count; i++)
            report->add_row(collector, &collector->sums.list.items[i]);
    }
    if (report->finish != NULL)
        report->finish(collector);
    result->lacks_stacks = collector->missing_stacks > 0;
    if (result->lacks_stacks)
        jr_query_warn(query,
                      "long waits came so fast that %s went untaken, so some sites have no line",
                      jr_format_counted(collector->missing_stacks, "stack").text);
    /* The summary has keys for what is absent. */
    if (report->describe_keys == NULL)
        jr_warn_of_absent_groups(query, report->needs, report->headings);
    result->warnings = query->warnings;
    query->warnings = earlier;
}

static void close_collector(struct jr_collector *collector)
{
    struct jr_result *result = collector->result;
    if (result->report->close != NULL)
        result->report->close(collector);
    jr_aggregates_free(&collector->sums);
    free(collector);
    const struct jr_sort_keys order = order_of(result);
    if (order.keys->column != NULL)
        jr_table_sort(&result->table, order.keys);
}

static void replay_all_calls(struct jr_query *query, struct jr_sink *sink)
{
    struct jr_filter filter = query->selection->filter;
    filter.includes = NULL;
    struct jr_selection selection;
    if (jr_select(&selection, &filter, query->catalogue, query->error))
        jr_replay(query->trace, &selection, sink, query->error);
    jr_selection_free(&selection);
}

/* NOLINTBEGIN(bugprone-sizeof-expression): the items are pointers */
static void replay(struct jr_query *query, struct jr_collector *const *collectors, size_t count,
                   struct jr_sink *const *others)
{
    JR_ARRAY(struct jr_sink *) sinks = {0};
    for (size_t i = 0; i < count && !jr_failed(query->error); i++) {
        if (collectors[i]->result->report->sees_all_calls &&
            query->selection->filter.includes != NULL)
            replay_all_calls(query, collectors[i]->replayed);
        else if (!JR_PUSH(sinks, collectors[i]->replayed))
            jr_fail_memory(query->error);
    }
    for (; others != NULL && *others != NULL; others++)
        if (!JR_PUSH(sinks, *others))
            jr_fail_memory(query->error);
    if (sinks.count > 0 && !jr_failed(query->error))
        jr_replay_all(query->trace, query->selection, sinks.items, sinks.count, query->error);
    free((void *)sinks.items);
}
/* NOLINTEND(bugprone-sizeof-expression) */

bool jr_reports_run(struct jr_query *query, struct jr_result *results, size_t count,
                    struct jr_sink *const *others)
{
    struct jr_collector **collectors =
        (struct jr_collector **)jr_query_allocate(query, count, sizeof(struct jr_collector *));
    if (collectors == NULL)
        return false;
    for (size_t i = 0; i < count && !jr_failed(query->error); i++)
        collectors[i] = open_collector(query, &results[i]);
    replay(query, collectors, count, others);
    for (size_t i = 0; i < count && collectors[i] != NULL; i++) {
        if (!jr_failed(query->error))
            finish_collector(collectors[i]);
        close_collector(collectors[i]);
    }
    free((void *)collectors);
    return !jr_failed(query->error);
}

void jr_result_free(struct jr_result *result)
{
    jr_table_free(&result->table);
    jr_warnings_free(&result->warnings);
}
