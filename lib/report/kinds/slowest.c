/* The slowest report: the longest single calls. */
#include "report/report.h"

#include <stdlib.h>

enum {
    DEFAULT_CALLS = 20
};

struct call {
    uint64_t start, duration;
    uint32_t thread, method;
};

/* Candidates gather until there are twice too many, and then the shorter half goes. */
struct slowest {
    struct jr_collector collector;
    size_t wanted;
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
    slowest->calls.count = slowest->wanted;
    slowest->worst_kept = slowest->calls.items[slowest->wanted - 1];
}

static void leave(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame,
                  uint64_t time, enum jr_exit how)
{
    (void)how;
    struct slowest *slowest = (struct slowest *)sink;
    const struct call call = {frame->start, time - frame->start, thread->id, frame->method};
    if (compare_calls(&call, &slowest->worst_kept) > 0)
        return;
    if (!JR_PUSH(slowest->calls, call))
        jr_fail_memory(slowest->collector.query->error);
    if (slowest->calls.count / 2 >= slowest->wanted)
        keep_the_longest(slowest);
}

static void add_row(struct jr_query *query, const struct call *call)
{
    JR_ADD_ROW(&query->table, jr_thread_cell(query, call->thread),
               jr_method_cell(query, call->method), jr_number_cell(JR_CELL_INSTANT, call->start),
               jr_time_cell(call->duration), jr_thread_jvm_cell(query, call->thread),
               jr_thread_id_cell(query, call->thread), jr_descriptor_cell(query, call->method));
}

static void fill(struct jr_query *query)
{
    struct slowest slowest = {.collector = {{.leave = leave}, .query = query},
                              .wanted = query->top > 0 ? query->top : DEFAULT_CALLS,
                              .worst_kept.start = UINT64_MAX};
    if (jr_collect(&slowest.collector, NULL)) {
        keep_the_longest(&slowest);
        for (size_t i = 0; i < slowest.calls.count; i++)
            add_row(query, &slowest.calls.items[i]);
    }
    free(slowest.calls.items);
}

const struct jr_report jr_slowest_report = {
    .name = "slowest",
    .headings = {{"thread", JR_ROLE_THREAD, .type = JR_CELL_TEXT},
                 {"method", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"start_ns", JR_ROLE_MEASURE, .type = JR_CELL_INSTANT},
                 {"duration_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME},
                 {"jvm", JR_ROLE_JVM, .type = JR_CELL_TEXT},
                 {"thread_id", JR_ROLE_DETAIL, .type = JR_CELL_ID},
                 {"descriptor", JR_ROLE_KEY, .type = JR_CELL_TEXT}},
    .order = {{"duration_ns", JR_DESCENDING}, {"start_ns", JR_ASCENDING}},
    .group = "methods",
    .nothing = "No calls.",
    .fill = fill,
};
