#include "report/overview/overview.h"

#include "analysis/event_groups.h"
#include "base/strings.h"
#include "explain/command.h"
#include "report/overview/view.h"

#include <stdlib.h>

enum {
    SCREEN_LINES = 24,
    FEWEST_METHODS = 3,
    MOST_METHODS = 10,
    /* The slowest request of a route is found if it is among so many. */
    RANKED_REQUESTS = 1000,
    NOTABLE_PROBE_PERCENT = 10,
    LIST_WIDTH = 2000
};

static void write_heading(struct jr_overview *view)
{
    const struct jr_period period = view->period;
    if (view->gaps.jvms == 1)
        put_name(view, "", jr_text_cell(view->gaps.jvm->label));
    else
        put_count(view, "", view->gaps.jvms, "JVM");
    jr_print(view->output, ": %s", jr_format_time(period.duration).text);
    if (period.duration < view->query->catalogue->end)
        jr_print(view->output, " from %s", jr_format_time(period.start).text);
    put_count(view, ", ", summary_value(view, "threads"), "thread");
    if (summary_value(view, "requests") > 0)
        put_count(view, ", ", summary_value(view, "requests"), "request");
    if (jr_query_has(view->query, JR_IN(METHODS)))
        put_count(view, ", ", summary_value(view, "calls"), "call");
    end_line(view, "");
    if (period.attach > 0) {
        jr_print(view->output, "The attach took the first %s to put its probes in",
                 jr_format_time(period.attach).text);
        end_line(view, ".");
    }
}

static void write_probe_share(struct jr_overview *view)
{
    const uint64_t cpu_ns = time_in(view, JR_ACTIVITY_CPU);
    const uint64_t probe_ns = jr_table_total(table_of(view, PART_METHODS), "probe_ns");
    const uint32_t share = cpu_ns > 0 ? percent(probe_ns, cpu_ns) : 0;
    if (share < NOTABLE_PROBE_PERCENT)
        return;
    jr_print(view->output,
             "Probes took about %" PRIu32 "%% of the CPU time; for truer times, record with "
             "--throttle or --light",
             share);
    end_line(view, ".");
}

static void write_states(struct jr_overview *view)
{
    const char *before = "Thread time: ";
    for (size_t state = 0; state < JR_THREAD_STATES; state++) {
        const char *name = jr_value_name(JR_FIELD_THREAD_STATE, state);
        const uint64_t time = jr_table_total(table_of(view, PART_THREADS), name);
        if (time == 0)
            continue;
        jr_print(view->output, "%s%s %s", before, jr_format_time(time).text, name);
        before = ", ";
    }
    if (*before == ',')
        end_line(view, "");
}

static void write_incomplete(struct jr_overview *view)
{
    const struct jr_gaps *gaps = &view->gaps;
    if (jr_gaps_complete(gaps))
        return;
    jr_print_text(view->output, "The trace is incomplete");
    if (gaps->jvms > 1 && gaps->incomplete_jvm != NULL)
        put_name(view, " for ", jr_text_cell(gaps->incomplete_jvm->label));
    jr_print(view->output, ": %s",
             gaps->incomplete_jvm ? jr_jvm_shortfall(gaps->incomplete_jvm) : "it is damaged");
    if (gaps->incomplete_jvms > 1)
        put_count(view, "; also for ", gaps->incomplete_jvms - 1, "other JVM");
    end_line(view, ".");
}

static void write_losses(struct jr_overview *view)
{
    const struct jr_gaps *gaps = &view->gaps;
    const struct {
        uint64_t count;
        const char *noun;
    } losses[] = {
        {gaps->lost_events, "lost event"},
        {gaps->dropped_calls, "dropped short call"},
        {gaps->inferred_exits, "inferred exit"},
        {gaps->skipped_methods, "skipped method"},
        {gaps->throttled_methods, "throttled method"},
        {gaps->repairs, "repair"},
        {gaps->unmatched_messages, "unmatched message"},
        {gaps->ignored_log_lines, "ignored log line"},
        {gaps->unblamed_holders, "unblamed lock holder"},
    };
    size_t named = 0;
    for (size_t i = 0; i < JR_COUNT(losses); i++)
        if (losses[i].count > 0)
            put_count(view, named++ == 0 ? "Gaps: " : ", ", losses[i].count, losses[i].noun);
    if (named > 0)
        end_line(view, "");
}

static void write_list(struct jr_overview *view, const char *title, const char *list)
{
    if (*list != '\0') {
        jr_print_text(view->output, title);
        jr_print_fitted(view->output, list, LIST_WIDTH);
        end_line(view, "");
    }
}

static void write_closing(struct jr_overview *view)
{
    end_line(view, "");
    write_probe_share(view);
    if (view->active_ns == 0)
        write_states(view);
    jr_overview_write_jvm(view);
    const uint64_t exceptions = jr_table_total(table_of(view, PART_EXCEPTIONS), "count");
    if (exceptions > 0) {
        put_count(view, "Also: ", exceptions, "exception");
        end_line(view, "");
    }
    write_list(view, "The JVM ran out of: ", jr_name_cell(view->query, view->exhausted).text);
    write_losses(view);
    write_list(view, "Not recorded: ", view->gaps.not_recorded);
    write_list(view, "Unavailable in this JVM: ", view->gaps.unavailable);
    write_list(view, "Matched nothing: ", view->gaps.unmatched_globs);
}

static const char *report_on(const struct jr_overview *view, enum jr_activity activity)
{
    switch (activity) {
    case JR_ACTIVITY_CPU:
        return summary_value(view, "calls") > 0 ? "methods --sort self_cpu_ns" : "hot";
    case JR_ACTIVITY_GC:
    case JR_ACTIVITY_SAFEPOINT:
        return table_of(view, PART_PAUSES)->row_count > 0 ? "pauses" : "gc";
    case JR_ACTIVITY_SOCKET:
    case JR_ACTIVITY_FILE:
        return "io";
    case JR_ACTIVITY_LOCK:
        return "locks";
    case JR_ACTIVITY_WAIT:
    case JR_ACTIVITY_SLEEP:
        return "waits --activity active";
    default:
        return "time --activity active";
    }
}

static const char *next_report(const struct jr_overview *view)
{
    if (view->next_report != NULL)
        return view->next_report;
    enum jr_activity largest = JR_ACTIVITY_RUNNING;
    for (enum jr_activity activity = 0; activity < (enum jr_activity)JR_ACTIVITIES; activity++)
        if (activity != JR_ACTIVITY_IDLE && time_in(view, activity) > time_in(view, largest))
            largest = activity;
    /* Threads that ran for less than half of the period mostly waited. */
    if (view->active_ns > 0 &&
        view->active_ns - time_in(view, JR_ACTIVITY_READY) < view->period.duration / 2)
        return view->is_parallel_job ? "parallelism" : report_on(view, JR_ACTIVITY_WAIT);
    if (view->active_ns > 0)
        return report_on(view, largest);
    return summary_value(view, "calls") > 0 ? "slowest" : "threads";
}

struct method_rows {
    const struct jr_overview *view;
    struct jr_map places; /* by the address of a label, from 1 */
};

static struct jr_call_totals totals_of(const void *context, uint32_t method)
{
    const struct method_rows *rows = context;
    const struct jr_query *query = rows->view->query;
    const struct jr_table *methods = table_of(rows->view, PART_METHODS);
    const uint64_t row = jr_map_get(&rows->places, (uintptr_t)jr_method_cell(query, method).text);
    if (row == 0)
        return (struct jr_call_totals){0};
    return (struct jr_call_totals){number_at(methods, row - 1, "calls") -
                                       jr_query_counted_calls(query, method),
                                   number_at(methods, row - 1, "total_ns")};
}

static const struct jr_execution *find_outlier(struct jr_overview *view)
{
    const struct jr_table *methods = table_of(view, PART_METHODS);
    struct method_rows rows = {.view = view};
    for (size_t row = 0; row < methods->row_count; row++)
        if (!jr_map_set(&rows.places, (uintptr_t)text_at(methods, row, "method"), row + 1))
            jr_fail_memory(view->query->error);
    const struct jr_execution *outlier = jr_ranking_outlier(&view->notable, totals_of, &rows);
    jr_map_free(&rows.places);
    return outlier;
}

/* What came through a pipe has no name, so it gets a placeholder. */
static void write_inputs(const struct jr_overview *view, const struct jr_trace_options *source)
{
    if (strcmp(*source->inputs, "-") == 0)
        jr_print_text(view->output, " TRACE\n");
    else
        jr_print_inputs(view->output, source);
}

/* A span or a call with values is the user's own choice, so it goes before a job. */
static void write_explain_command(struct jr_overview *view, const struct jr_trace_options *source)
{
    struct jr_query *query = view->query;
    const struct jr_execution *chosen = view->explained;
    if (chosen == NULL || chosen->kind == JR_EXECUTION_THREAD) {
        const struct jr_execution *outlier = find_outlier(view);
        if (outlier != NULL &&
            (chosen == NULL || outlier->kind != JR_EXECUTION_CALL || outlier->values != NULL))
            chosen = outlier;
    }
    if (chosen == NULL && (view->job_count == 0 || view->jobs->is_stuck))
        return;
    const enum jr_choice choice = chosen != NULL ? jr_choice_of(chosen) : JR_CHOOSE_THREADS;
    jr_print_text(view->output, "Why slow: ");
    jr_print_explain_command(view->output, choice,
                             choice != JR_CHOOSE_THREADS
                                 ? jr_query_keep(query, jr_execution_glob(query->catalogue, chosen))
                                 : NULL,
                             query->selection);
    if (chosen != NULL && choice == JR_CHOOSE_THREADS && chosen != &view->jobs->life)
        jr_print(view->output, " --rank %td", (const struct jr_job *)chosen - view->jobs + 1);
    write_inputs(view, source);
}

static void write_next(struct jr_overview *view, const struct jr_trace_options *source)
{
    const char *name = next_report(view);
    uint32_t kinds = 0;
#define TAKE_FILTERS(each) kinds |= strcmp(name, #each) == 0 ? jr_##each##_report.filters : 0;
    JR_REPORTS(TAKE_FILTERS)
    jr_print(view->output, "Next: jrastro-stat --report %s", name);
    jr_print_filters(view->output, view->query->selection, kinds);
    write_inputs(view, source);
    write_explain_command(view, source);
}

/* The methods take what the rest leaves of the screen. */
static void write_methods(struct jr_overview *view)
{
    enum {
        OTHER_LINES = 11 /* blanks, titles, the closing as it usually is, and the prompt */
    };
    const char *const columns[] = {"method",     view->results[PART_METHODS].sort,
                                   "self_ns",    "total_ns",
                                   "calls",      "partial",
                                   "descriptor", NULL};
    const size_t room =
        SCREEN_LINES - JR_MIN(view->lines + OTHER_LINES, SCREEN_LINES - FEWEST_METHODS);
    write_columns(view, table_of(view, PART_METHODS), "costliest methods", columns,
                  view->options->top > 0 ? view->options->top : JR_MIN(room, MOST_METHODS));
}

static void take_event(struct jr_sink *sink, struct jr_live_thread *thread,
                       const struct jr_event *event)
{
    (void)thread;
    struct jr_overview *view = (struct jr_overview *)sink;
    if (event->kind == JR_EVENT_HEAP)
        jr_overview_watch_heap(view, event);
    else if (event->kind == JR_EVENT_EXHAUSTED && view->exhausted == 0)
        view->exhausted = (uint32_t)event->exhausted.resource;
}

static bool run_reports(struct jr_overview *view)
{
    /* Methods are ranked by CPU or running time, or else those that only sleep would lead. */
    const struct {
        const struct jr_report *report;
        const char *sort;
        size_t limit;
    } parts[PARTS] = {
        [PART_SUMMARY] = {.report = &jr_summary_report},
        [PART_TIME] = {.report = &jr_time_report},
        [PART_THREADS] = {.report = &jr_threads_report},
        [PART_METHODS] = {&jr_methods_report,
                          .sort = view->has_cpu ? "self_cpu_ns" : "self_running_ns"},
        [PART_WAITS] = {.report = &jr_waits_report},
        [PART_HOT] = {.report = &jr_hot_report},
        [PART_LOCKS] = {.report = &jr_locks_report},
        [PART_DEADLOCKS] = {.report = &jr_deadlocks_report},
        [PART_GC] = {&jr_gc_report, .limit = 1},
        [PART_PAUSES] = {&jr_pauses_report, .limit = 1},
        [PART_CPU] = {.report = &jr_cpu_report},
        [PART_MEMORY] = {&jr_memory_report, .limit = 1},
        [PART_EXCEPTIONS] = {&jr_exceptions_report, .limit = 1},
        [PART_ROUTES] = {.report = &jr_routes_report},
        [PART_QUERIES] = {&jr_queries_report, .sort = "max_per_request"},
        [PART_PARALLELISM] = {.report = &jr_parallelism_report},
    };
    for (size_t i = 0; i < PARTS; i++)
        view->results[i] = (struct jr_result){parts[i].report, JR_FOR_OVERVIEW, parts[i].sort,
                                              .limit = parts[i].limit};
    struct jr_query *query = view->query;
    return jr_overview_find_jobs(view) &&
           jr_ranking_open(&view->notable,
                           (struct jr_ranking_options){JR_CHOOSE_NOTABLE, .wanted = 1},
                           query->catalogue, query->selection, query->error) &&
           jr_ranking_open(
               &view->requests,
               (struct jr_ranking_options){JR_CHOOSE_REQUESTS, RANKED_REQUESTS, .glob = "*"},
               query->catalogue, query->selection, query->error) &&
           jr_reports_run(query, view->results, PARTS,
                          (struct jr_sink *const[]){&view->sink, &view->notable.sink,
                                                    &view->requests.sink, NULL});
}

static void write_all(struct jr_overview *view, const struct jr_trace_options *source)
{
    const jr_warnings *warnings = &view->results[PART_SUMMARY].warnings;
    for (size_t i = 0; i < warnings->count; i++)
        jr_query_warn(view->query, "%s", warnings->items[i]);
    view->gaps = jr_gaps_find(view->query);
    if (view->has_cpu)
        view->active_ns =
            jr_table_total(table_of(view, PART_TIME), "time_ns") - time_in(view, JR_ACTIVITY_IDLE);
    write_heading(view);
    write_incomplete(view);
    jr_overview_write_deadlock(view);
    if (table_of(view, PART_ROUTES)->row_count > 0)
        jr_overview_write_server(view);
    else if (table_of(view, PART_DEADLOCKS)->row_count == 0)
        jr_overview_write_job(view);
    if (view->active_ns > 0)
        jr_overview_write_activities(view);
    jr_overview_write_worst_lock(view);
    if (summary_value(view, "calls") > 0)
        write_methods(view);
    write_closing(view);
    write_next(view, source);
}

void jr_overview_write(struct jr_output *output, const struct jr_report_options *options,
                       struct jr_query *query, const struct jr_trace_options *source)
{
    struct jr_overview *view = jr_query_allocate(query, 1, sizeof *view);
    if (view == NULL)
        return;
    view->sink = (struct jr_sink){.wait_end = jr_overview_watch_wait,
                                  .state_end = jr_overview_watch_job,
                                  .event = take_event};
    view->output = output;
    view->query = query;
    view->options = options;
    view->period = jr_query_period(query);
    view->has_cpu = jr_query_has(query, JR_IN(CPU));
    if (run_reports(view))
        write_all(view, source);
    for (size_t i = 0; i < PARTS; i++)
        jr_result_free(&view->results[i]);
    jr_ranking_free(&view->notable);
    jr_ranking_free(&view->requests);
    jr_aggregates_free(&view->heap);
    free(view);
}
