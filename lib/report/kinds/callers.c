/* The callers report: calls and time for each pair of caller and method. */
#include "report/profile.h"
#include "report/report.h"

#include <stdlib.h>

struct edge {
    uint32_t caller, method;
    struct jr_nesting nesting;
    uint64_t calls, total_ns;
};

/* A frame's mark is its edge's number, counted from 1. */
struct callers {
    struct jr_collector collector;
    JR_ARRAY(struct edge) edges;
    struct jr_map numbers;
    struct jr_map other_threads;
};

/* Zero when out of memory. */
static uint64_t edge_number(struct callers *callers, uint32_t caller, uint32_t method)
{
    const uint64_t key = jr_map_pair(caller, method);
    const uint64_t known = jr_map_get(&callers->numbers, key);
    if (known != 0)
        return known;
    if (JR_PUSH(callers->edges, (struct edge){.caller = caller, .method = method}) &&
        jr_map_set(&callers->numbers, key, callers->edges.count))
        return callers->edges.count;
    jr_fail_memory(callers->collector.query->error);
    return 0;
}

static struct edge *edge_of(struct callers *callers, uint32_t thread, const struct jr_frame *frame)
{
    const uint64_t number = *jr_call_mark(&callers->collector.sink, frame);
    struct edge *edge = &callers->edges.items[number - 1];
    if (edge->nesting.thread != thread)
        jr_nesting_switch(&edge->nesting, thread, (uint32_t)number, &callers->other_threads,
                          callers->collector.query->error);
    return edge;
}

static void enter(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame)
{
    struct callers *callers = (struct callers *)sink;
    *jr_call_mark(sink, frame) =
        edge_number(callers, thread->depth > 1 ? frame[-1].method : 0, frame->method);
    if (*jr_call_mark(sink, frame) != 0)
        edge_of(callers, thread->id, frame)->nesting.open++;
}

static void leave(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame,
                  uint64_t time, enum jr_exit how)
{
    (void)how;
    if (*jr_call_mark(sink, frame) == 0)
        return;
    struct edge *edge = edge_of((struct callers *)sink, thread->id, frame);
    edge->calls++;
    edge->total_ns += --edge->nesting.open == 0 ? time - frame->start : 0;
}

static void add_row(struct jr_collector *collector, const struct edge *edge)
{
    const struct jr_query *query = collector->query;
    const bool caller_throttled = query->catalogue->methods.items[edge->caller].throttled;
    JR_ADD_ROW(collector->table, jr_method_cell(query, edge->caller),
               jr_method_cell(query, edge->method), jr_count_cell(edge->calls),
               jr_time_cell(edge->total_ns), jr_descriptor_cell(query, edge->caller),
               jr_descriptor_cell(query, edge->method),
               jr_partial_cell(query, caller_throttled ? edge->caller : edge->method));
}

static void finish(struct jr_collector *collector)
{
    const struct callers *callers = (struct callers *)collector;
    for (size_t i = 0; i < callers->edges.count; i++)
        if (jr_query_wants(collector->query, callers->edges.items[i].method))
            add_row(collector, &callers->edges.items[i]);
}

static void close_callers(struct jr_collector *collector)
{
    struct callers *callers = (struct callers *)collector;
    free(callers->edges.items);
    jr_map_free(&callers->numbers);
    jr_map_free(&callers->other_threads);
}

const struct jr_report jr_callers_report = {
    .name = "callers",
    .headings = {{"caller", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"method", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"calls", JR_ROLE_HEADLINE, .type = JR_CELL_COUNT},
                 {"total_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME},
                 {"caller_descriptor", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"descriptor", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"partial", JR_ROLE_FLAG, .type = JR_CELL_TEXT, .words = JR_FIELD_FLAG}},
    .order = {{"total_ns", JR_DESCENDING}},
    .nothing = "No calls.",
    .needs = JR_IN(METHODS),
    .filters = JR_BY_CALLS,
    .sees_all_calls = true,
    .size = sizeof(struct callers),
    .sink = {.marks_calls = true, .enter = enter, .leave = leave},
    .finish = finish,
    .close = close_callers,
};
