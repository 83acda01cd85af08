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

static void add_row(struct jr_collector *collector, const struct call *call, bool values_come_first)
{
    struct jr_query *query = collector->query;
    const struct jr_cell thread = jr_thread_cell(query, call->thread);
    const struct jr_cell method = jr_method_cell(query, call->method);
    const struct jr_cell start = jr_number_cell(JR_CELL_INSTANT, call->start);
    const struct jr_cell jvm = jr_thread_jvm_cell(query, call->thread);
    const struct jr_cell id = jr_thread_id_cell(query, call->thread);
    const struct jr_cell descriptor = jr_descriptor_cell(query, call->method);
    const struct jr_cell values =
        jr_text_cell(call->values != NULL ? jr_table_keep(collector->table, call->values) : "");
    if (values_come_first)
        JR_ADD_ROW(collector->table, thread, method, start, jr_time_cell(call->duration), values,
                   jvm, id, descriptor);
    else
        JR_ADD_ROW(collector->table, thread, method, start, jr_time_cell(call->duration), jvm, id,
                   descriptor, values, jr_started_at_cell(query, call->start));
}

static void open_slowest(struct jr_collector *collector)
{
    struct slowest *slowest = (struct slowest *)collector;
    slowest->wanted = collector->result->top > 0 ? collector->result->top : DEFAULT_CALLS;
    slowest->worst_kept.start = UINT64_MAX;
}

/* A gate and a diff get every call that has values, whatever --top says. */
static void open_values(struct jr_collector *collector)
{
    struct slowest *slowest = (struct slowest *)collector;
    const struct jr_result *result = collector->result;
    slowest->wanted = result->top > 0 && result->limit > 0 ? result->top : SIZE_MAX;
    slowest->worst_kept.start = UINT64_MAX;
    slowest->needs_values = true;
}

static void finish(struct jr_collector *collector)
{
    struct slowest *slowest = (struct slowest *)collector;
    keep_the_longest(slowest);
    for (; slowest->calls.count > 0; slowest->calls.count--)
        add_row(collector, &slowest->calls.items[slowest->calls.count - 1], slowest->needs_values);
}

static void close_slowest(struct jr_collector *collector)
{
    struct slowest *slowest = (struct slowest *)collector;
    for (size_t i = 0; i < slowest->calls.count; i++)
        free(slowest->calls.items[i].values);
    free(slowest->calls.items);
}

const struct jr_report jr_slowest_report = {
    .name = "slowest",
    .headings = {{"thread", JR_ROLE_THREAD, .type = JR_CELL_TEXT},
                 {"method", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"start_ns", JR_ROLE_MEASURE, .type = JR_CELL_INSTANT},
                 {"duration_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME, .is_one_call = true},
                 {"jvm", JR_ROLE_JVM, .type = JR_CELL_TEXT},
                 {"thread_id", JR_ROLE_DETAIL, .type = JR_CELL_ID},
                 {"descriptor", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"values", JR_ROLE_DETAIL, .type = JR_CELL_TEXT, .needs = JR_IN(VALUES),
                  .stays_empty = true, .is_appended = true},
                 {"started_at", JR_ROLE_DETAIL, .type = JR_CELL_WALL_TIME, .is_appended = true}},
    .order = {{"duration_ns", JR_DESCENDING}, {"start_ns", JR_ASCENDING}},
    .nothing = "No calls.",
    .needs = JR_IN(METHODS),
    .filters = JR_BY_CALLS,
    .size = sizeof(struct slowest),
    .finish = finish,
    .close = close_slowest,
    .sink.leave = leave,
    .open = open_slowest,
};

const struct jr_report jr_values_report = {
    .name = "values",
    .headings = {{"thread", JR_ROLE_THREAD, .type = JR_CELL_TEXT},
                 {"method", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"start_ns", JR_ROLE_MEASURE, .type = JR_CELL_INSTANT},
                 {"duration_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME, .is_one_call = true},
                 {"values", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"jvm", JR_ROLE_JVM, .type = JR_CELL_TEXT},
                 {"thread_id", JR_ROLE_DETAIL, .type = JR_CELL_ID},
                 {"descriptor", JR_ROLE_KEY, .type = JR_CELL_TEXT}},
    .order = {{"duration_ns", JR_DESCENDING}, {"start_ns", JR_ASCENDING}},
    .nothing = "No call has values. To record some, give jrastro-record --values.",
    .needs = JR_IN(VALUES),
    .filters = JR_BY_CALLS,
    .size = sizeof(struct slowest),
    .finish = finish,
    .close = close_slowest,
    .sink = {.leave = leave, .shortest_call = UINT64_MAX},
    .open = open_values,
};
