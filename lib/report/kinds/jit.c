/* The jit report: each compilation. */
#include "report/report.h"

static void add_compilation(struct jr_sink *sink, struct jr_live_thread *thread,
                            const struct jr_event *event)
{
    (void)thread;
    struct jr_query *query = jr_collector_of(sink)->query;
    if (event->kind != JR_EVENT_COMPILE || !jr_query_wants(query, event->compile.method))
        return;
    JR_ADD_ROW(jr_collector_of(sink)->table, jr_method_cell(query, event->compile.method),
               jr_number_cell(JR_CELL_ID, event->compile.tier),
               jr_number_cell(JR_CELL_INSTANT, event->time), jr_time_cell(event->compile.duration),
               jr_number_cell(JR_CELL_SIZE, event->compile.code_bytes),
               jr_thread_jvm_cell(query, event->thread),
               jr_name_cell(query, event->compile.compiler),
               jr_descriptor_cell(query, event->compile.method));
}

const struct jr_report jr_jit_report = {
    .name = "jit",
    .headings = {{"method", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"tier", JR_ROLE_KEY, .type = JR_CELL_ID},
                 {"start_ns", JR_ROLE_MEASURE, .type = JR_CELL_INSTANT},
                 {"duration_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME},
                 {"code_bytes", JR_ROLE_HEADLINE, .type = JR_CELL_SIZE},
                 {"jvm", JR_ROLE_JVM, .type = JR_CELL_TEXT},
                 {"compiler", JR_ROLE_DETAIL, .type = JR_CELL_TEXT},
                 {"descriptor", JR_ROLE_KEY, .type = JR_CELL_TEXT}},
    .order = {{"duration_ns", JR_DESCENDING}, {"start_ns", JR_ASCENDING}},
    .nothing = "No method was compiled.",
    .needs = JR_IN(JIT),
    .filters = JR_BY_WINDOW | JR_BY_METHOD,
    .sink.event = add_compilation,
};
