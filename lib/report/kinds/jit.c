/* The jit report: each compilation. */
#include "report/report.h"

static void add_compilation(struct jr_sink *sink, struct jr_live_thread *thread,
                            const struct jr_event *event)
{
    (void)thread;
    struct jr_query *query = jr_collector_of(sink)->query;
    if (event->kind != JR_EVENT_COMPILE || !jr_query_wants(query, event->compile.method))
        return;
    JR_ADD_ROW(&query->table, jr_method_cell(query, event->compile.method),
               jr_number_cell(JR_CELL_ID, event->compile.tier),
               jr_number_cell(JR_CELL_INSTANT, event->time), jr_time_cell(event->compile.duration),
               jr_number_cell(JR_CELL_SIZE, event->compile.code_bytes),
               jr_thread_jvm_cell(query, event->thread),
               jr_name_cell(query, event->compile.compiler),
               jr_descriptor_cell(query, event->compile.method));
}

static void fill(struct jr_query *query)
{
    jr_collect(&(struct jr_collector){{.event = add_compilation}, .query = query}, NULL);
}

const struct jr_report jr_jit_report = {
    .name = "jit",
    .headings = {{"method", JR_ROLE_KEY},
                 {"tier", JR_ROLE_KEY},
                 {"start_ns", JR_ROLE_MEASURE},
                 {"duration_ns", JR_ROLE_HEADLINE},
                 {"code_bytes", JR_ROLE_HEADLINE},
                 {"jvm", JR_ROLE_JVM},
                 {"compiler", JR_ROLE_DETAIL},
                 {"descriptor", JR_ROLE_KEY}},
    .order = {{"duration_ns", JR_DESCENDING}, {"start_ns", JR_ASCENDING}},
    .group = "jit",
    .nothing = "No method was compiled.",
    .fill = fill,
};
