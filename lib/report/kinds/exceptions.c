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

static void add_exception(struct jr_query *query, const struct jr_group *group)
{
    const uint32_t method = group->key.id[1];
    JR_ADD_ROW(&query->table, jr_name_cell(query, group->key.id[0]), jr_method_cell(query, method),
               jr_count_cell(group->sum[0]), jr_descriptor_cell(query, method));
}

static void fill(struct jr_query *query)
{
    jr_collect(&(struct jr_collector){{.event = count_exception}, .query = query}, add_exception);
}

const struct jr_report jr_exceptions_report = {
    .name = "exceptions",
    .headings = {{"class", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"method", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"count", JR_ROLE_HEADLINE, .type = JR_CELL_COUNT},
                 {"descriptor", JR_ROLE_KEY, .type = JR_CELL_TEXT}},
    .order = {{"count", JR_DESCENDING}},
    .group = "exceptions",
    .nothing = "No exception passed through a traced method.",
    .fill = fill,
};
