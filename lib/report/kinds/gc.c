/* The gc report: each pause. */
#include "report/report.h"

static void add_pause(struct jr_sink *sink, struct jr_live_thread *thread,
                      const struct jr_event *event)
{
    (void)thread;
    struct jr_query *query = jr_collector_of(sink)->query;
    if (event->kind == JR_EVENT_GC)
        JR_ADD_ROW(jr_collector_of(sink)->table, jr_thread_jvm_cell(query, event->thread),
                   jr_number_cell(JR_CELL_INSTANT, event->time), jr_time_cell(event->gc.duration));
}

const struct jr_report jr_gc_report = {
    .name = "gc",
    .headings = {{"jvm", JR_ROLE_JVM, .type = JR_CELL_TEXT},
                 {"start_ns", JR_ROLE_HEADLINE, .type = JR_CELL_INSTANT},
                 {"duration_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME}},
    .order = {{"start_ns", JR_ASCENDING}},
    .nothing = "No garbage collection paused the program.",
    .needs = JR_IN(GC),
    .filters = JR_BY_WINDOW,
    .sink.event = add_pause,
};
