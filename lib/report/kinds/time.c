/* The time report: each thread's life, by activity. */
#include "report/report.h"

#include <stdlib.h>

struct times {
    struct jr_collector collector;
    uint64_t (*spent)[JR_ACTIVITIES]; /* by thread */
};

static void activity_end(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    const enum jr_activity activity = jr_is_idle_for_overview(jr_collector_of(sink), thread)
                                          ? JR_ACTIVITY_IDLE
                                          : thread->activity;
    ((struct times *)sink)->spent[jr_thread_row(sink, thread)][activity] +=
        time - thread->activity_since;
}

static void add_thread(struct jr_collector *collector, size_t thread, const uint64_t *spent)
{
    struct jr_query *query = collector->query;
    for (enum jr_activity activity = 0; activity < (enum jr_activity)JR_ACTIVITIES; activity++)
        if (spent[activity] > 0 && jr_wants_activity(query->selection, activity))
            JR_ADD_ROW(collector->table, jr_thread_cell(query, thread),
                       jr_word_cell(JR_FIELD_ACTIVITY, activity), jr_time_cell(spent[activity]),
                       jr_thread_jvm_cell(query, thread), jr_thread_id_cell(query, thread));
}

static void open_times(struct jr_collector *collector)
{
    struct times *times = (struct times *)collector;
    times->spent =
        jr_query_allocate(collector->query, jr_thread_rows(collector), sizeof *times->spent);
}

static void finish(struct jr_collector *collector)
{
    for (size_t id = 0; id < jr_thread_rows(collector); id++)
        add_thread(collector, id, ((struct times *)collector)->spent[id]);
}

static void close_times(struct jr_collector *collector)
{
    free((void *)((struct times *)collector)->spent);
}

const struct jr_report jr_time_report = {
    .name = "time",
    .headings = {{"thread", JR_ROLE_THREAD, .type = JR_CELL_TEXT},
                 {"activity", JR_ROLE_KEY, .type = JR_CELL_TEXT, .words = JR_FIELD_ACTIVITY},
                 {"time_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME},
                 {"jvm", JR_ROLE_JVM, .type = JR_CELL_TEXT},
                 {"thread_id", JR_ROLE_DETAIL, .type = JR_CELL_ID}},
    .order = {{"time_ns", JR_DESCENDING}},
    .nothing = "No threads.",
    .filters = JR_BY_WINDOW | JR_BY_THREAD | JR_BY_ACTIVITY,
    .size = sizeof(struct times),
    .sink.activity_end = activity_end,
    .open = open_times,
    .finish = finish,
    .close = close_times,
};
