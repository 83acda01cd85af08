/* The time report: each thread's life, by activity. */
#include "report/report.h"

#include <stdlib.h>

struct times {
    struct jr_collector collector;
    uint64_t (*spent)[JR_ACTIVITIES]; /* by thread */
};

static void activity_end(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    ((struct times *)sink)->spent[thread->id][thread->activity] += time - thread->activity_since;
}

static void add_thread(struct jr_query *query, size_t thread, const uint64_t *spent)
{
    for (enum jr_activity activity = 0; activity <= JR_ACTIVITY_OTHER; activity++)
        if (spent[activity] > 0 && jr_wants_activity(query->selection, activity))
            JR_ADD_ROW(&query->table, jr_thread_cell(query, thread),
                       jr_word_cell(JR_FIELD_ACTIVITY, activity), jr_time_cell(spent[activity]),
                       jr_thread_jvm_cell(query, thread), jr_thread_id_cell(query, thread));
}

static void fill(struct jr_query *query)
{
    const size_t count = query->catalogue->threads.count;
    struct times times = {{{.activity_end = activity_end}, .query = query},
                          jr_query_allocate(query, count, sizeof *times.spent)};
    if (jr_collect(&times.collector, NULL))
        for (size_t id = 1; id < count; id++)
            add_thread(query, id, times.spent[id]);
    free((void *)times.spent);
}

const struct jr_report jr_time_report = {
    .name = "time",
    .headings = {{"thread", JR_ROLE_THREAD, .type = JR_CELL_TEXT},
                 {"activity", JR_ROLE_KEY, .type = JR_CELL_TEXT, .words = JR_FIELD_ACTIVITY},
                 {"time_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME},
                 {"jvm", JR_ROLE_JVM, .type = JR_CELL_TEXT},
                 {"thread_id", JR_ROLE_DETAIL, .type = JR_CELL_ID}},
    .order = {{"time_ns", JR_DESCENDING}},
    .takes_activity = true,
    .nothing = "No threads.",
    .fill = fill,
};
