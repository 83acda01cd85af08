/* The exceptions report: how often each class of exception was first seen in each method. */
#include "report/report.h"

static void count_exception(struct jr_sink *sink, struct jr_live_thread *thread,
                            const struct jr_event *event)
{
    if (event->kind != JR_EVENT_EXCEPTION)
        return;
    const uint32_t method = jr_event_site(thread, event->exception.method);
    if (jr_query_wants(jr_collector_of(sink)->query, method))
        jr_sums(sink, JR_KEY((uint32_t)event->exception.class_name, method))[0]++;
}

static void add_exception(struct jr_collector *collector, const struct jr_aggregate *row)
{
    struct jr_query *query = collector->query;
    const uint32_t method = row->key.id[1];
    JR_ADD_ROW(collector->table, jr_name_cell(query, row->key.id[0]), jr_method_cell(query, method),
               jr_count_cell(row->sum[0]), jr_descriptor_cell(query, method));
}

const struct jr_report jr_exceptions_report = {
    .name = "exceptions",
    .headings = {{"class", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"method", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"count", JR_ROLE_HEADLINE, .type = JR_CELL_COUNT},
                 {"descriptor", JR_ROLE_KEY, .type = JR_CELL_TEXT}},
    .order = {{"count", JR_DESCENDING}},
    .nothing = "No exception passed through a traced method.",
    .needs = JR_IN(EXCEPTIONS),
    .filters = JR_BY_WINDOW | JR_BY_THREAD | JR_BY_METHOD,
    .sink.event = count_exception,
    .add_row = add_exception,
};
