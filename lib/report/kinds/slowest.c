/* The reports slowest and values: the longest single calls, and those that have values. */
#include "report/report.h"

#include <stdlib.h>

enum {
    DEFAULT_CALLS = 20
};

struct call {
    uint64_t start, duration;
    uint32_t thread, method;
    char *values; /* or NULL */
};

/* Candidates gather until there are twice too many, and then the shorter half goes. */
struct slowest {
    struct jr_collector collector;
    size_t wanted;
    bool needs_values;
    struct call worst_kept;
    JR_ARRAY(struct call) calls;
};

/* A total order, since calls of different threads come in no fixed one. */
static int compare_calls(const void *left, const void *right)
{
    const struct call *a = left;
    const struct call *b = right;
    if (a->duration != b->duration)
        return jr_compare(b->duration, a->duration);
    if (a->start != b->start)
        return jr_compare(a->start, b->start);
    return jr_compare(jr_map_pair(a->thread, a->method), jr_map_pair(b->thread, b->method));
}

static void keep_the_longest(struct slowest *slowest)
{
    if (slowest->calls.count <= slowest->wanted)
        return;
    qsort(slowest->calls.items, slowest->calls.count, sizeof(struct call), compare_calls);
    while (slowest->calls.count > slowest->wanted)
        free(slowest->calls.items[--slowest->calls.count].values);
    slowest->worst_kept = slowest->calls.items[slowest->wanted - 1];
    if (!slowest->needs_values)
        slowest->collector.sink.shortest_call = slowest->worst_kept.duration;
}

static void leave(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame,
                  uint64_t time, enum jr_exit how)
{
    (void)how;
    struct slowest *slowest = (struct slowest *)sink;
    struct call call = {frame->start, time - frame->start, thread->id, frame->method, NULL};
    const bool has_values = jr_call_has_values(&thread->values, thread->depth);
    if ((slowest->needs_values && !has_values) || compare_calls(&call, &slowest->worst_kept) > 0)
        return;
    const struct jr_query *query = slowest->collector.query;
    if (has_values)
        call.values = jr_call_values_text(query->catalogue, &thread->values, thread->depth);
    if ((has_values && call.values == NULL) || !JR_PUSH(slowest->calls, call)) {
        free(call.values);
        jr_fail_memory(query->error);
    }
    if (slowest->calls.count / 2 >= slowest->wanted)
        keep_the_longest(slowest);
}

static void add_row(struct jr_query *query, const struct call *call, bool values_come_first)
{
    const struct jr_cell thread = jr_thread_cell(query, call->thread);
    const struct jr_cell method = jr_method_cell(query, call->method);
    const struct jr_cell start = jr_number_cell(JR_CELL_INSTANT, call->start);
    const struct jr_cell jvm = jr_thread_jvm_cell(query, call->thread);
    const struct jr_cell id = jr_thread_id_cell(query, call->thread);
    const struct jr_cell descriptor = jr_descriptor_cell(query, call->method);
    const struct jr_cell values =
        jr_text_cell(call->values != NULL ? jr_table_keep(&query->table, call->values) : "");
    if (values_come_first)
        JR_ADD_ROW(&query->table, thread, method, start, jr_time_cell(call->duration), values, jvm,
                   id, descriptor);
    else
        JR_ADD_ROW(&query->table, thread, method, start, jr_time_cell(call->duration), jvm, id,
                   descriptor, values);
}

static void fill(struct jr_query *query, size_t by_default, bool needs_values)
{
    struct slowest slowest = {.collector = {{.leave = leave}, .query = query},
                              .wanted = query->top > 0 ? query->top : by_default,
                              .needs_values = needs_values,
                              .worst_kept.start = UINT64_MAX};
    slowest.collector.sink.shortest_call = needs_values ? UINT64_MAX : 0;
    const bool done = jr_collect(&slowest.collector, NULL);
    keep_the_longest(&slowest);
    for (size_t i = 0; i < slowest.calls.count; i++) {
        if (done)
            add_row(query, &slowest.calls.items[i], needs_values);
        else
            free(slowest.calls.items[i].values);
    }
    free(slowest.calls.items);
}

static void fill_slowest(struct jr_query *query)
{
    fill(query, DEFAULT_CALLS, false);
}

static void fill_values(struct jr_query *query)
{
    fill(query, SIZE_MAX, true);
}

const struct jr_report jr_slowest_report = {
    .name = "slowest",
    .headings = {{"thread", JR_ROLE_THREAD, .type = JR_CELL_TEXT},
                 {"method", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"start_ns", JR_ROLE_MEASURE, .type = JR_CELL_INSTANT},
                 {"duration_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME},
                 {"jvm", JR_ROLE_JVM, .type = JR_CELL_TEXT},
                 {"thread_id", JR_ROLE_DETAIL, .type = JR_CELL_ID},
                 {"descriptor", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"values", JR_ROLE_DETAIL, .type = JR_CELL_TEXT, .is_new = true}},
    .order = {{"duration_ns", JR_DESCENDING}, {"start_ns", JR_ASCENDING}},
    .group = "methods",
    .nothing = "No calls.",
    .fill = fill_slowest,
};

const struct jr_report jr_values_report = {
    .name = "values",
    .headings = {{"thread", JR_ROLE_THREAD, .type = JR_CELL_TEXT},
                 {"method", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"start_ns", JR_ROLE_MEASURE, .type = JR_CELL_INSTANT},
                 {"duration_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME},
                 {"values", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"jvm", JR_ROLE_JVM, .type = JR_CELL_TEXT},
                 {"thread_id", JR_ROLE_DETAIL, .type = JR_CELL_ID},
                 {"descriptor", JR_ROLE_KEY, .type = JR_CELL_TEXT}},
    .order = {{"duration_ns", JR_DESCENDING}, {"start_ns", JR_ASCENDING}},
    .group = "methods",
    .nothing = "No call has values. To record some, give jrastro-record --values.",
    .fill = fill_values,
};
