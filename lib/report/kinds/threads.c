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
    return &((struct threads *)sink)->sums[jr_thread_row(sink, thread)];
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

static void add_thread(struct jr_collector *collector, size_t id, const struct thread_sums *sums)
{
    struct jr_query *query = collector->query;
    const bool is_virtual = query->catalogue->threads.items[id].kind == JR_THREAD_VIRTUAL;
    const uint64_t *in = sums->state_ns;
    JR_ADD_ROW(collector->table, jr_thread_cell(query, id),
               jr_minor_if(!is_virtual, jr_word_cell(JR_FIELD_FLAG, is_virtual)),
               jr_count_cell(sums->calls), jr_time_cell(in[JR_RUNNING]),
               jr_time_cell(in[JR_BLOCKED]), jr_time_cell(in[JR_WAITING]),
               jr_time_cell(in[JR_PARKED]), jr_time_cell(in[JR_SLEEPING]),
               jr_thread_jvm_cell(query, id), jr_thread_id_cell(query, id));
}

static void open_threads(struct jr_collector *collector)
{
    ((struct threads *)collector)->sums =
        jr_query_allocate(collector->query, jr_thread_rows(collector), sizeof(struct thread_sums));
}

static void finish(struct jr_collector *collector)
{
    const struct thread_sums *sums = ((struct threads *)collector)->sums;
    for (size_t id = 0; id < jr_thread_rows(collector); id++)
        if (sums[id].seen)
            add_thread(collector, id, &sums[id]);
}

static void close_threads(struct jr_collector *collector)
{
    free(((struct threads *)collector)->sums);
}

const struct jr_report jr_threads_report = {
    .name = "threads",
    .headings = {{"thread", JR_ROLE_THREAD, .type = JR_CELL_TEXT},
                 {"virtual", JR_ROLE_KEY, .type = JR_CELL_TEXT, .words = JR_FIELD_FLAG},
                 {"calls", JR_ROLE_HEADLINE, .type = JR_CELL_COUNT, .needs = JR_IN(METHODS)},
                 {"running_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME, .needs = JR_IN(LOCKS)},
                 {"blocked_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME, .needs = JR_IN(LOCKS)},
                 {"waiting_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME, .needs = JR_IN(LOCKS)},
                 {"parked_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME, .needs = JR_IN(LOCKS)},
                 {"sleeping_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME, .needs = JR_IN(LOCKS)},
                 {"jvm", JR_ROLE_JVM, .type = JR_CELL_TEXT},
                 {"thread_id", JR_ROLE_DETAIL, .type = JR_CELL_ID}},
    /* A JVM's idle service threads count as Running, so calls tell more. */
    .order = {{"calls", JR_DESCENDING}, {"running_ns", JR_DESCENDING}},
    .nothing = "No threads.",
    .filters = JR_BY_CALLS,
    .size = sizeof(struct threads),
    .sink = {.thread_end = end, .state_end = state_end},
    .open = open_threads,
    .finish = finish,
    .close = close_threads,
};
