/* The threads report: where each thread's time went. */
#include "report/report.h"

#include <stdlib.h>

struct thread_sums {
    uint64_t calls;
    uint64_t state_ns[JR_THREAD_STATES];
    bool seen;
};

struct threads {
    struct jr_collector collector;
    struct thread_sums *sums; /* by id */
};

static struct thread_sums *sums_of(struct jr_sink *sink, const struct jr_live_thread *thread)
{
    return &((struct threads *)sink)->sums[thread->id];
}

static void end(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)time;
    sums_of(sink, thread)->seen = true;
    sums_of(sink, thread)->calls += thread->calls;
}

static void state_end(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    sums_of(sink, thread)->state_ns[thread->state] += time - thread->state_since;
}

static void add_thread(struct jr_query *query, size_t id, const struct thread_sums *sums)
{
    const bool is_virtual = query->catalogue->threads.items[id].kind == JR_THREAD_VIRTUAL;
    const uint64_t *in = sums->state_ns;
    JR_ADD_ROW(&query->table, jr_thread_cell(query, id),
               jr_minor_if(!is_virtual, jr_word_cell(JR_FIELD_FLAG, is_virtual)),
               jr_count_cell(sums->calls), jr_time_cell(in[JR_RUNNING]),
               jr_time_cell(in[JR_BLOCKED]), jr_time_cell(in[JR_WAITING]),
               jr_time_cell(in[JR_PARKED]), jr_time_cell(in[JR_SLEEPING]),
               jr_thread_jvm_cell(query, id), jr_thread_id_cell(query, id));
}

static void fill(struct jr_query *query)
{
    const size_t count = query->catalogue->threads.count;
    struct threads threads = {{{.thread_end = end, .state_end = state_end}, .query = query},
                              jr_query_allocate(query, count, sizeof *threads.sums)};
    if (jr_collect(&threads.collector, NULL))
        for (size_t id = 1; id < count; id++)
            if (threads.sums[id].seen)
                add_thread(query, id, &threads.sums[id]);
    free(threads.sums);
}

const struct jr_report jr_threads_report = {
    .name = "threads",
    .headings = {{"thread", JR_ROLE_THREAD, .type = JR_CELL_TEXT},
                 {"virtual", JR_ROLE_KEY, .type = JR_CELL_TEXT, .words = JR_FIELD_FLAG},
                 {"calls", JR_ROLE_HEADLINE, .type = JR_CELL_COUNT, .group = "methods"},
                 {"running_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME, .group = "locks"},
                 {"blocked_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME, .group = "locks"},
                 {"waiting_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME, .group = "locks"},
                 {"parked_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME, .group = "locks"},
                 {"sleeping_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME, .group = "locks"},
                 {"jvm", JR_ROLE_JVM, .type = JR_CELL_TEXT},
                 {"thread_id", JR_ROLE_DETAIL, .type = JR_CELL_ID}},
    /* A JVM's idle service threads count as Running, so calls tell more. */
    .order = {{"calls", JR_DESCENDING}, {"running_ns", JR_DESCENDING}},
    .nothing = "No threads.",
    .fill = fill,
};
