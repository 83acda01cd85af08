/* The routes report: the requests of each route of each JVM. */
#include "analysis/histogram.h"
#include "base/slots.h"
#include "report/report.h"

enum {
    ROUTE,
    JVM
};

struct route_sums {
    /* The percentiles leave out the requests that have no end, whose true length is not known. */
    struct jr_histogram durations;
    uint64_t count, errors, unfinished, max_ns;
    uint64_t queue_ns, cpu_ns, queries;
};

struct routes_report {
    struct jr_collector collector;
    jr_slots sums; /* in the order of the collector's */
    uint64_t without_totals;
};

static void add_request(struct jr_sink *sink, const struct jr_request *request)
{
    struct routes_report *report = (struct routes_report *)sink;
    uint64_t *number = jr_sums(sink, JR_KEY(request->route, request->jvm));
    *number = *number != 0 ? *number : report->collector.sums.list.count;
    struct route_sums *sums = jr_slot_get(&report->sums, *number, sizeof *sums);
    const uint64_t duration = request->end - request->start;
    const bool is_open = jr_request_is_open(request);
    if (sums == NULL || (!is_open && !jr_histogram_add(&sums->durations, duration))) {
        jr_fail_memory(report->collector.query->error);
        return;
    }
    sums->count++;
    sums->errors += !is_open && request->fate != JR_REQUEST_ANSWERED;
    sums->unfinished += is_open;
    sums->max_ns = JR_MAX(sums->max_ns, duration);
    sums->queue_ns += request->queue_ns;
    sums->cpu_ns += request->cpu_ns;
    sums->queries += request->queries;
    report->without_totals += !request->has_totals;
}

static struct jr_cell percentile_cell(const struct route_sums *sums, uint32_t percent)
{
    return sums->durations.count == 0
               ? (struct jr_cell){0}
               : jr_time_cell(jr_histogram_percentile(&sums->durations, percent));
}

static void add_row(struct jr_collector *collector, const struct jr_aggregate *row)
{
    const struct jr_query *query = collector->query;
    const struct route_sums *sums = ((struct routes_report *)collector)->sums.items[row->sum[0]];
    const uint32_t jvm = row->key.id[JVM];
    JR_ADD_ROW(collector->table, jr_name_cell(query, row->key.id[ROUTE]),
               jr_count_cell(sums->count), jr_count_cell(sums->errors), percentile_cell(sums, 50),
               percentile_cell(sums, 99), jr_time_cell(sums->max_ns), jr_time_cell(sums->queue_ns),
               jr_known_if(jr_jvm_has_cpu(query->catalogue, jvm), jr_time_cell(sums->cpu_ns)),
               jr_count_cell(sums->queries),
               jr_minor_if(sums->unfinished == 0, jr_count_cell(sums->unfinished)),
               jr_jvm_cell(query, jvm));
}

static void finish(struct jr_collector *collector)
{
    const uint64_t without_totals = ((struct routes_report *)collector)->without_totals;
    static const char *const totals[] = {"queue_ns", "cpu_ns", "queries"};
    for (size_t i = 0; i < JR_COUNT(totals) && without_totals > 0; i++)
        collector->result->partial_columns |= 1U << jr_table_find(collector->table, totals[i]);
    if (without_totals > 0)
        jr_query_warn(collector->query,
                      "the window ends within %s, whose queue time, CPU time and queries are "
                      "not counted",
                      jr_format_counted(without_totals, "request").text);
}

static void free_sums(void *sums)
{
    jr_histogram_free(&((struct route_sums *)sums)->durations);
    free(sums);
}

static void close_routes(struct jr_collector *collector)
{
    jr_slots_free(&((struct routes_report *)collector)->sums, free_sums);
}

const struct jr_report jr_routes_report = {
    .name = "routes",
    .headings = {{"route", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"count", JR_ROLE_HEADLINE, .type = JR_CELL_COUNT},
                 {"errors", JR_ROLE_MEASURE, .type = JR_CELL_COUNT},
                 {"p50_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME},
                 {"p99_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME},
                 {"max_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME},
                 {"queue_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME, .needs = JR_IN(TASKS)},
                 {"cpu_ns", JR_ROLE_MEASURE, JR_CELL_TIME, .needs = JR_IN(CPU),
                  .stays_empty = true},
                 {"queries", JR_ROLE_MEASURE, .type = JR_CELL_COUNT},
                 {"unfinished", JR_ROLE_MEASURE, .type = JR_CELL_COUNT},
                 {"jvm", JR_ROLE_JVM, .type = JR_CELL_TEXT}},
    .order = {{"p99_ns", JR_DESCENDING}, {"count", JR_DESCENDING}},
    .nothing = "No request came to a server that JRastro knows.",
    .needs = JR_IN(REQUESTS),
    .filters = JR_BY_WINDOW | JR_BY_THREAD,
    .size = sizeof(struct routes_report),
    .sink.request_end = add_request,
    .add_row = add_row,
    .finish = finish,
    .close = close_routes,
};
