/* The tasks report: what executors ran, and how long it queued, by task and submitter's site. */
#include "report/report.h"

#include <inttypes.h>

enum {
    EXECUTOR,
    TASK,
    SITE
};
enum {
    COUNT,
    QUEUE_NS,
    MAX_QUEUE_NS,
    RUN_NS
};
/* The sums of the second set: one for each jr_task_fate, and then this. */
enum {
    BY_SUBMITTER = JR_TASK_CANCELLED + 1
};
/* The sums of summed forks. */
enum {
    FORKS,
    CANCELS
};

struct tasks {
    struct jr_collector collector;
    struct jr_aggregates others, summed;
    struct jr_aggregates unknown; /* hand-overs whose start may have been lost */
    uint64_t unpaired;
};

static void count_run(struct tasks *tasks, const struct jr_event *event)
{
    struct jr_query *query = tasks->collector.query;
    const struct jr_aggregate_key key =
        JR_KEY((uint32_t)event->task.executor, (uint32_t)event->task.task,
               jr_query_site(query, event->task.frame, (uint32_t)event->task.method));
    uint64_t *sum = jr_site_sums(&tasks->collector.sink, key, event->task.inferred != 0);
    sum[COUNT] += event->task.kind != JR_TASK_SUMMED;
    sum[QUEUE_NS] += event->task.queue_ns;
    sum[MAX_QUEUE_NS] = JR_MAX(sum[MAX_QUEUE_NS], event->task.queue_ns);
    sum[RUN_NS] += event->task.duration;
    tasks->unpaired += event->task.from == 0 && event->task.kind != JR_TASK_CHANNEL &&
                       event->task.kind != JR_TASK_SUMMED;
    if (event->task.from == event->thread)
        jr_aggregate_at(&tasks->others, key, query->error)->sum[BY_SUBMITTER]++;
}

static void count_not_run(struct tasks *tasks, const struct jr_event *event)
{
    struct jr_query *query = tasks->collector.query;
    const struct jr_aggregate_key key = JR_KEY(
        (uint32_t)event->task_not_run.executor, (uint32_t)event->task_not_run.task,
        jr_query_site(query, event->task_not_run.frame, (uint32_t)event->task_not_run.method));
    const uint64_t reason = event->task_not_run.reason;
    (void)jr_site_sums(&tasks->collector.sink, key, event->task_not_run.inferred != 0);
    if (reason <= JR_TASK_CANCELLED)
        jr_aggregate_at(&tasks->others, key, query->error)->sum[reason]++;
    else
        jr_aggregate_at(&tasks->unknown, key, query->error)->sum[COUNT]++;
}

static void count_sum(struct tasks *tasks, const struct jr_event *event)
{
    struct jr_query *query = tasks->collector.query;
    const struct jr_aggregate_key key =
        JR_KEY((uint32_t)event->task_sum.executor, (uint32_t)event->task_sum.task,
               jr_query_site(query, 0, 0));
    (void)jr_sums(&tasks->collector.sink, key);
    uint64_t *sum = jr_aggregate_at(&tasks->summed, key, query->error)->sum;
    sum[FORKS] += event->task_sum.count;
    sum[CANCELS] += event->task_sum.cancels;
}

static void count_task(struct jr_sink *sink, struct jr_live_thread *thread,
                       const struct jr_event *event)
{
    (void)thread;
    if (event->kind == JR_EVENT_TASK)
        count_run((struct tasks *)sink, event);
    else if (event->kind == JR_EVENT_TASK_NOT_RUN)
        count_not_run((struct tasks *)sink, event);
    else if (event->kind == JR_EVENT_TASK_SUM)
        count_sum((struct tasks *)sink, event);
}

static void add_row(struct jr_collector *collector, const struct jr_aggregate *row)
{
    const struct jr_query *query = collector->query;
    const uint64_t *others =
        jr_aggregate_at(&((struct tasks *)collector)->others, row->key, query->error)->sum;
    const uint64_t *sums =
        jr_aggregate_at(&((struct tasks *)collector)->summed, row->key, query->error)->sum;
    const uint64_t summed = sums[FORKS] - JR_MIN(sums[CANCELS], sums[FORKS]);
    const uint64_t unknown =
        jr_aggregate_at(&((struct tasks *)collector)->unknown, row->key, query->error)->sum[COUNT] +
        sums[CANCELS];
    const uint32_t *id = row->key.id;
    JR_ADD_ROW(collector->table, jr_name_cell(query, id[EXECUTOR]), jr_name_cell(query, id[TASK]),
               jr_site_cell(query, id[SITE]), jr_count_cell(row->sum[COUNT] + summed),
               jr_time_cell(row->sum[QUEUE_NS]), jr_time_cell(row->sum[MAX_QUEUE_NS]),
               jr_time_cell(row->sum[RUN_NS]), jr_count_cell(others[BY_SUBMITTER]),
               jr_count_cell(others[JR_TASK_REJECTED]), jr_count_cell(others[JR_TASK_CANCELLED]),
               jr_count_cell(others[JR_TASK_PENDING]),
               jr_minor_if(unknown == 0, jr_count_cell(unknown)),
               jr_minor_if(summed == 0, jr_count_cell(summed)), jr_inferred_cell(row->is_inferred));
}

static void warn_of_gaps(struct jr_collector *collector)
{
    struct jr_query *query = collector->query;
    const uint64_t unpaired = ((struct tasks *)collector)->unpaired;
    if (unpaired > 0)
        jr_query_warn(query,
                      "%" PRIu64 " of the tasks were handed over outside the trace, and so have "
                      "no site and no queue time",
                      unpaired);
}

static void close_tasks(struct jr_collector *collector)
{
    jr_aggregates_free(&((struct tasks *)collector)->others);
    jr_aggregates_free(&((struct tasks *)collector)->summed);
    jr_aggregates_free(&((struct tasks *)collector)->unknown);
}

const struct jr_report jr_tasks_report = {
    .name = "tasks",
    .headings = {{"executor", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"task", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"site", JR_ROLE_KEY, .type = JR_CELL_TEXT, .needs = JR_IN(STACKS),
                  .stays_empty = true},
                 {"count", JR_ROLE_HEADLINE, .type = JR_CELL_COUNT},
                 {"queue_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME},
                 {"max_queue_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME},
                 {"run_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME},
                 {"by_submitter", JR_ROLE_MEASURE, .type = JR_CELL_COUNT},
                 {"rejected", JR_ROLE_MEASURE, .type = JR_CELL_COUNT},
                 {"cancelled", JR_ROLE_MEASURE, .type = JR_CELL_COUNT},
                 {"not_started", JR_ROLE_MEASURE, .type = JR_CELL_COUNT},
                 {"unknown", JR_ROLE_MEASURE, .type = JR_CELL_COUNT, .is_appended = true},
                 {"summed", JR_ROLE_MEASURE, .type = JR_CELL_COUNT},
                 JR_INFERRED_HEADING},
    .order = {{"queue_ns", JR_DESCENDING}, {"run_ns", JR_DESCENDING}},
    .nothing = "The program handed no task to an executor.",
    .needs = JR_IN(TASKS),
    .filters = JR_BY_WINDOW | JR_BY_THREAD | JR_BY_METHOD,
    .size = sizeof(struct tasks),
    .sink.event = count_task,
    .add_row = add_row,
    .finish = warn_of_gaps,
    .close = close_tasks,
};
