/* The deadlocks report: the cycles of lock waits. */
#include "report/report.h"

#include <stdlib.h>

struct ending {
    struct jr_collector collector;
    uint32_t *methods; /* by thread: its innermost at the end */
};

static void keep_end_method(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)time;
    ((struct ending *)sink)->methods[thread->id] = jr_innermost(thread);
}

static void add_edge(struct jr_query *query, const struct jr_deadlock *edge, uint32_t method)
{
    JR_ADD_ROW(&query->table, jr_number_cell(JR_CELL_ID, edge->cycle),
               jr_thread_cell(query, edge->thread), jr_lock_cell(query, edge->lock),
               jr_thread_cell(query, edge->holder), jr_thread_jvm_cell(query, edge->thread),
               jr_thread_id_cell(query, edge->thread), jr_thread_id_cell(query, edge->holder),
               jr_lock_kind_cell(query, edge->lock), jr_number_cell(JR_CELL_INSTANT, edge->since),
               jr_method_cell(query, method), jr_descriptor_cell(query, method));
}

static void fill(struct jr_query *query)
{
    struct ending ending = {
        {{.thread_open_at_end = keep_end_method}, .query = query},
        jr_query_allocate(query, query->catalogue->threads.count, sizeof *ending.methods)};
    const struct jr_deadlock *edges = query->catalogue->deadlocks.items;
    if (jr_collect(&ending.collector, NULL))
        for (struct jr_cycle cycle = {0}; jr_cycle_next(query, &cycle);)
            for (size_t i = cycle.first; i < cycle.end; i++)
                add_edge(query, &edges[i], ending.methods[edges[i].thread]);
    free(ending.methods);
}

const struct jr_report jr_deadlocks_report = {
    .name = "deadlocks",
    .headings = {{"cycle", JR_ROLE_DETAIL, .type = JR_CELL_ID},
                 {"thread", JR_ROLE_THREAD, .type = JR_CELL_TEXT},
                 {"lock", JR_ROLE_LOCK, .type = JR_CELL_TEXT},
                 {"holder", JR_ROLE_THREAD, .type = JR_CELL_TEXT},
                 {"jvm", JR_ROLE_JVM, .type = JR_CELL_TEXT},
                 {"thread_id", JR_ROLE_DETAIL, .type = JR_CELL_ID},
                 {"holder_id", JR_ROLE_DETAIL, .type = JR_CELL_ID},
                 {"kind", JR_ROLE_KEY, .type = JR_CELL_TEXT, .words = JR_FIELD_LOCK_KIND},
                 {"since_ns", JR_ROLE_HEADLINE, .type = JR_CELL_INSTANT},
                 {"method", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"descriptor", JR_ROLE_KEY, .type = JR_CELL_TEXT}},
    .group = "locks",
    .nothing = "No deadlock.",
    .fill = fill,
};
