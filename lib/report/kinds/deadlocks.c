/* The deadlocks report: the cycles of lock waits. */
#include "report/report.h"

static void keep_end_method(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)time;
    if (jr_collector_of(sink)->query->catalogue->deadlocks.count > 0)
        jr_sums(sink, JR_KEY(thread->id))[0] = jr_innermost(thread);
}

static void add_edge(struct jr_collector *collector, const struct jr_deadlock *edge)
{
    struct jr_query *query = collector->query;
    const uint64_t method = jr_sums(&collector->sink, JR_KEY(edge->thread))[0];
    JR_ADD_ROW(collector->table, jr_number_cell(JR_CELL_ID, edge->cycle),
               jr_thread_cell(query, edge->thread), jr_lock_cell(query, edge->lock),
               jr_thread_cell(query, edge->holder), jr_thread_jvm_cell(query, edge->thread),
               jr_thread_id_cell(query, edge->thread), jr_thread_id_cell(query, edge->holder),
               jr_lock_kind_cell(query, edge->lock), jr_number_cell(JR_CELL_INSTANT, edge->since),
               jr_method_cell(query, method), jr_descriptor_cell(query, method));
}

static void finish(struct jr_collector *collector)
{
    for (struct jr_cycle cycle = {0}; jr_cycle_next(collector->query, &cycle);)
        for (size_t i = cycle.first; i < cycle.end; i++)
            add_edge(collector, &collector->query->catalogue->deadlocks.items[i]);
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
                 {"method", JR_ROLE_KEY, .type = JR_CELL_TEXT, .needs = JR_IN(METHODS),
                  .stays_empty = true},
                 {"descriptor", JR_ROLE_KEY, .type = JR_CELL_TEXT}},
    .nothing = "No deadlock.",
    .needs = JR_IN(LOCKS),
    .filters = JR_BY_WINDOW | JR_BY_THREAD | JR_BY_METHOD,
    .sink.thread_open_at_end = keep_end_method,
    .finish = finish,
};
