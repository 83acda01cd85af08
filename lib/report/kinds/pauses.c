/* The pauses report: each safepoint, and each stall for memory. */
#include "report/report.h"

static void add_pause(struct jr_sink *sink, struct jr_live_thread *thread,
                      const struct jr_event *event)
{
    (void)thread;
    if (event->kind == JR_EVENT_PAUSE || event->kind == JR_EVENT_CPU_USE)
        jr_collector_of(sink)->result->partial_columns = 0;
    if (event->kind != JR_EVENT_PAUSE)
        return;
    struct jr_query *query = jr_collector_of(sink)->query;
    const bool is_stall = event->pause.kind == JR_PAUSE_STALL;
    /* A stall is an event of its thread, unless that is one of the JVM's own. */
    const uint64_t last = query->catalogue->threads.items[event->thread].kind != JR_THREAD_SYSTEM
                              ? event->thread
                              : event->pause.last_thread;
    const uint32_t site = jr_query_site(query, event->pause.frame, (uint32_t)event->pause.method);
    JR_ADD_ROW(
        jr_collector_of(sink)->table, jr_word_cell(JR_FIELD_PAUSE_KIND, event->pause.kind),
        jr_name_cell(query, event->pause.cause), jr_number_cell(JR_CELL_INSTANT, event->time),
        jr_number_cell(is_stall ? JR_CELL_NONE : JR_CELL_TIME,
                       JR_MIN(event->pause.reach_ns, event->pause.duration)),
        jr_time_cell(event->pause.duration), jr_thread_cell(query, last), jr_site_cell(query, site),
        jr_thread_jvm_cell(query, event->thread), jr_thread_id_cell(query, last));
}

/* Releases before 1.2 recorded no pauses, so a trace with none of that release's events proves
 * nothing. */
static void open_pauses(struct jr_collector *collector)
{
    collector->result->partial_columns = UINT32_MAX;
}

const struct jr_report jr_pauses_report = {
    .name = "pauses",
    .headings = {{"kind", JR_ROLE_KEY, .type = JR_CELL_TEXT, .words = JR_FIELD_PAUSE_KIND},
                 {"cause", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"start_ns", JR_ROLE_HEADLINE, .type = JR_CELL_INSTANT},
                 {"reach_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME},
                 {"duration_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME},
                 {"last_thread", JR_ROLE_THREAD, .type = JR_CELL_TEXT},
                 {"site", JR_ROLE_KEY, .type = JR_CELL_TEXT, .needs = JR_IN(STACKS),
                  .stays_empty = true},
                 {"jvm", JR_ROLE_JVM, .type = JR_CELL_TEXT},
                 {"last_thread_id", JR_ROLE_DETAIL, .type = JR_CELL_ID}},
    .order = {{"duration_ns", JR_DESCENDING}, {"start_ns", JR_ASCENDING}},
    .nothing = "The trace has no safepoint or stall.",
    .needs = JR_IN(GC),
    .filters = JR_BY_WINDOW,
    .sink.event = add_pause,
    .open = open_pauses,
};
