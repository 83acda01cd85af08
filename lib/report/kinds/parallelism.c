/* The parallelism report: for how long each number of threads was working at once. */
#include "report/report.h"

struct parallelism {
    struct jr_collector collector;
    jr_activity_set work;
    uint32_t live, working;
    uint64_t since;
};

/* Time in which no selected thread was alive belongs to no row. */
static void count_until(struct parallelism *self, uint64_t time)
{
    if (self->live > 0 && time > self->since)
        jr_sums(&self->collector.sink, JR_KEY(self->working))[0] += time - self->since;
    self->since = time;
}

/* A thread's state says whether it is counted as working. */
static void set_working(struct jr_sink *sink, const struct jr_live_thread *thread, bool is_working,
                        uint64_t time)
{
    struct parallelism *self = (struct parallelism *)sink;
    bool *was_working = jr_thread_state_of(sink, thread);
    if (is_working == *was_working)
        return;
    count_until(self, time);
    self->working += is_working ? 1 : UINT32_MAX;
    *was_working = is_working;
}

static void begin(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)thread;
    count_until((struct parallelism *)sink, time);
    ((struct parallelism *)sink)->live++;
}

static void end(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    count_until((struct parallelism *)sink, time);
    set_working(sink, thread, false, time);
    ((struct parallelism *)sink)->live--;
}

/* Only events change an activity, and unlike stretches they come in time order. */
static void take_event(struct jr_sink *sink, struct jr_live_thread *thread,
                       const struct jr_event *event)
{
    if (thread != NULL)
        set_working(sink, thread,
                    jr_activity_is_in(thread->activity, ((struct parallelism *)sink)->work),
                    event->time);
}

/* A thread works unless it waits for another or for something to do, or the JVM has stopped it. */
static void open_parallelism(struct jr_collector *collector)
{
    const jr_activity_set chosen = collector->query->selection->filter.activities;
    ((struct parallelism *)collector)->work =
        chosen != 0 ? chosen
                    : JR_ACTIVE & ~(1U << JR_ACTIVITY_LOCK | 1U << JR_ACTIVITY_WAIT |
                                    1U << JR_ACTIVITY_GC | 1U << JR_ACTIVITY_SAFEPOINT);
}

static void add_row(struct jr_collector *collector, const struct jr_aggregate *row)
{
    JR_ADD_ROW(collector->table, jr_count_cell(row->key.id[0]), jr_time_cell(row->sum[0]));
}

const struct jr_report jr_parallelism_report = {
    .name = "parallelism",
    .headings = {{"threads", JR_ROLE_KEY, .type = JR_CELL_COUNT},
                 {"time_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME}},
    .order = {{"threads", JR_ASCENDING}},
    .needs = JR_IN(LOCKS),
    .filters = JR_BY_WINDOW | JR_BY_THREAD | JR_BY_ACTIVITY,
    .nothing = "No threads.",
    .size = sizeof(struct parallelism),
    .sink = {.thread_state_size = sizeof(bool),
             .thread_begin = begin,
             .thread_end = end,
             .event = take_event},
    .open = open_parallelism,
    .add_row = add_row,
};
