/* The overview's lead: a server's routes and slowest requests, or a batch job's own path. */
#include "analysis/event_groups.h"
#include "explain/advice.h"
#include "report/overview/view.h"

enum {
    MOST_ROUTES = 8,
    MOST_REQUESTS = 4,
    MOST_JOB_LINES = 9,
    /* So many runs of one statement by one request are taken for a loop. */
    LEAST_REPEATED_QUERIES = 10,
    MOST_REPEATED_QUERIES = 2,
    /* With more calls, the path of a thread that did its own work is not worth two more readings.
     */
    MOST_CALLS_FOR_A_PLAIN_PATH = 2000000
};

static void write_sentence(struct jr_overview *view, const char *sentence)
{
    if (sentence == NULL)
        return;
    jr_print_escaped(view->output, sentence, JR_TEXT_PRINTABLE);
    end_line(view, "");
}

static void write_cause(struct jr_overview *view, const struct jr_cause *cause, uint64_t whole)
{
    for (size_t line = 0; line < cause->lines.count; line++) {
        if (line == 0)
            jr_print(view->output, "  %3" PRIu32 "%%  ", percent(cause->duration, whole));
        else
            jr_print_text(view->output, "        ");
        write_sentence(view, cause->lines.items[line]);
    }
}

/* The first cause is written however long it is, and others only if they matter and fit. */
static void write_causes(struct jr_overview *view, const struct jr_execution *execution,
                         size_t most_lines)
{
    struct jr_query *query = view->query;
    struct jr_paths paths = {execution, .count = 1};
    struct jr_causes causes = {0};
    const size_t end = view->lines + most_lines;
    if (execution->duration > 0 &&
        jr_paths_find(&paths, query->trace, query->selection, query->error) &&
        jr_causes_find(&causes, query->catalogue, &paths, 0, query->error)) {
        for (size_t i = 0; i < causes.count; i++) {
            const struct jr_cause *cause = &causes.largest[i];
            if (i > 0 && (cause->duration < execution->duration / 10 ||
                          view->lines + cause->lines.count > end))
                break;
            write_cause(view, cause, execution->duration);
        }
    }
    jr_causes_free(&causes);
    jr_paths_free(&paths);
}

static void put_duration(struct jr_overview *view, const struct jr_execution *execution)
{
    jr_print(view->output, " took %s%s",
             execution->starts_earlier || execution->ends_later ? "at least " : "",
             jr_format_time(execution->duration).text);
}

static void write_routes(struct jr_overview *view)
{
    static const char *const columns[] = {"route",  "count",  "errors", "unfinished", "p50_ns",
                                          "p99_ns", "max_ns", "jvm",    NULL};
    const struct jr_table *routes = table_of(view, PART_ROUTES);
    write_columns(view, routes, "route", columns, MOST_ROUTES);
    if (all_rows(routes) > MOST_ROUTES) {
        put_count(view, "and ", all_rows(routes) - MOST_ROUTES, "faster route");
        end_line(view, "");
    }
}

static bool is_first_of_its_route(const jr_executions *requests, size_t place)
{
    for (size_t i = 0; i < place; i++)
        if (requests->items[i].name == requests->items[place].name)
            return false;
    return true;
}

/* Requests of one route are mostly slow for one reason, so each route has only its slowest here. */
static void write_slowest_requests(struct jr_overview *view)
{
    const jr_executions *requests = &view->requests.slowest;
    jr_ranking_finish(&view->requests);
    for (size_t i = 0, written = 0; i < requests->count && written < MOST_REQUESTS; i++) {
        const struct jr_execution *request = &requests->items[i];
        if (request->duration < requests->items->duration / 10)
            break;
        if (!is_first_of_its_route(requests, i))
            continue;
        if (written++ == 0)
            end_line(view, "");
        put_name(view, "The slowest ", jr_name_cell(view->query, request->name));
        put_duration(view, request);
        put_jvm_label(view, jr_thread_jvm_cell(view->query, request->thread));
        jr_print(view->output, ", from %s", jr_format_time(request->start).text);
        end_line(view, ":");
        write_causes(view, request, 0);
    }
}

static void write_repeated_queries(struct jr_overview *view)
{
    const struct jr_table *queries = table_of(view, PART_QUERIES);
    for (size_t row = 0; row < JR_MIN(queries->row_count, (size_t)MOST_REPEATED_QUERIES); row++) {
        const uint64_t runs = number_at(queries, row, "max_per_request");
        if (runs < LEAST_REPEATED_QUERIES)
            return;
        if (row == 0)
            end_line(view, "");
        put_name(view, "N+1: one ", jr_table_cell(queries, row, "route"));
        jr_print(view->output, " ran this %s times", jr_format_count(runs).text);
        put_name(view, ", in ", jr_table_cell(queries, row, "site"));
        end_line(view, ":");
        jr_print_text(view->output, "        ");
        jr_print_fitted(view->output, text_at(queries, row, "sql"), WIDEST_TABLE);
        end_line(view, "");
    }
}

void jr_overview_write_server(struct jr_overview *view)
{
    write_routes(view);
    write_slowest_requests(view);
    write_repeated_queries(view);
    view->explained = view->requests.slowest.count > 0 ? view->requests.slowest.items : NULL;
    suggest(view, "requests");
}

bool jr_overview_find_jobs(struct jr_overview *view)
{
    const struct jr_query *query = view->query;
    struct jr_ranking threads;
    jr_ranking_open(&threads, (struct jr_ranking_options){JR_CHOOSE_THREADS, .wanted = MOST_JOBS},
                    query->catalogue, query->selection, query->error);
    jr_ranking_finish(&threads);
    for (size_t i = 0; i < threads.slowest.count; i++)
        view->jobs[view->job_count++].life = threads.slowest.items[i];
    jr_ranking_free(&threads);
    return !jr_failed(query->error);
}

static struct jr_job *job_of(struct jr_sink *sink, const struct jr_live_thread *thread)
{
    struct jr_overview *view = (struct jr_overview *)sink;
    for (size_t i = 0; i < view->job_count; i++)
        if (view->jobs[i].life.thread == thread->id)
            return &view->jobs[i];
    return NULL;
}

void jr_overview_watch_job(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct jr_job *job = thread->state == JR_RUNNING ? job_of(sink, thread) : NULL;
    if (job != NULL)
        job->running_ns += time - thread->state_since;
}

/* A server's main thread waits for ever, or for a line on its standard input. */
void jr_overview_watch_wait(struct jr_sink *sink, struct jr_live_thread *thread,
                            const struct jr_wait *wait)
{
    const bool is_for_input = jr_wait_is_io(wait) && wait->activity != JR_ACTIVITY_SOCKET &&
                              wait->operation != JR_IO_WRITE && wait->operation != JR_IO_SYNC;
    struct jr_job *job = wait->ends_later || is_for_input ? job_of(sink, thread) : NULL;
    if (job != NULL && wait->end - wait->start > job->life.duration / 2)
        job->is_stuck = true;
}

/* A main thread that ends once it has started the others is no job either. */
static const struct jr_job *find_job(const struct jr_overview *view)
{
    const uint64_t end = view->period.start + view->period.duration;
    for (const struct jr_job *job = view->jobs; job < view->jobs + view->job_count; job++)
        if (!job->is_stuck && job->life.start + 2 * job->life.duration >= end)
            return job;
    return NULL;
}

static void write_serial_part(struct jr_overview *view)
{
    const struct jr_table *table = table_of(view, PART_PARALLELISM);
    const uint64_t whole = jr_table_total(table, "time_ns");
    uint64_t serial = 0;
    double thread_time = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        const uint64_t time = number_at(table, row, "time_ns");
        serial += number_at(table, row, "threads") <= 1 ? time : 0;
        thread_time += (double)number_at(table, row, "threads") * (double)time;
    }
    if (whole == 0 || !jr_query_has(view->query, JR_IN(LOCKS)))
        return;
    view->is_parallel_job = serial < whole / 10 * 9;
    jr_print(view->output,
             "Serial part: %s (%" PRIu32 "%%) with at most one thread at work; %.1f on average",
             jr_format_time(serial).text, percent(serial, whole), thread_time / (double)whole);
    end_line(view, ".");
}

void jr_overview_write_job(struct jr_overview *view)
{
    struct jr_query *query = view->query;
    const struct jr_job *job = find_job(view);
    if (job == NULL)
        return;
    const struct jr_execution *life = view->explained = &job->life;
    const bool is_plain = job->running_ns >= life->duration / 10 * 9 &&
                          summary_value(view, "calls") > MOST_CALLS_FOR_A_PLAIN_PATH;
    end_line(view, "");
    put_name(view, "The thread ", jr_thread_cell(query, life->thread));
    put_duration(view, life);
    put_jvm_label(view, jr_thread_jvm_cell(query, life->thread));
    end_line(view, is_plain ? ", and hardly waited for another." : ":");
    if (!is_plain)
        write_causes(view, life, MOST_JOB_LINES);
    write_serial_part(view);
    if (is_plain)
        return;
    const struct jr_advice advice = jr_advice_for(life, NULL, query);
    write_sentence(view, advice.best);
    write_sentence(view, advice.pair);
}
