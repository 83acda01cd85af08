/* The requests report: each request, from its arrival to its answer. */
#include "base/strings.h"
#include "report/report.h"

#include <inttypes.h>
#include <string.h>

enum {
    DURATION_COLUMN = 3
};

struct requests_report {
    struct jr_collector collector;
    uint64_t without_totals;
};

/* The table drops a request that is shorter than all that it keeps, and with it the need for text.
 */
static bool is_sure_to_be_dropped(const struct jr_collector *collector, uint64_t duration)
{
    const struct jr_table *table = collector->table;
    return collector->result->sort == NULL && table->omitted_rows > 0 &&
           (int64_t)duration < jr_table_row(table, table->limit - 1)[DURATION_COLUMN].number;
}

/* A request that had an answer shows that answer's status, and any other its fate. */
static const char *status_of(struct jr_table *table, const struct jr_request *request)
{
    if (request->fate == JR_REQUEST_ANSWERED ||
        (request->fate == JR_REQUEST_FAILED && request->status != 0))
        return jr_table_keep(table, jr_sprintf("%" PRIu64, request->status));
    return jr_value_name(JR_FIELD_REQUEST_FATE, request->fate);
}

static const char *kept(struct jr_table *table, const char *text)
{
    return text != NULL && *text != '\0' ? jr_table_keep(table, strdup(text)) : NULL;
}

static void add_request(struct jr_sink *sink, const struct jr_request *request)
{
    struct jr_query *query = jr_collector_of(sink)->query;
    struct jr_table *table = jr_collector_of(sink)->table;
    const bool has_totals = request->has_totals;
    const bool needs_text =
        !is_sure_to_be_dropped(jr_collector_of(sink), request->end - request->start);
    ((struct requests_report *)sink)->without_totals += !has_totals;
    JR_ADD_ROW(table, jr_name_cell(query, request->route),
               jr_text_cell(needs_text ? status_of(table, request) : NULL),
               jr_number_cell(JR_CELL_INSTANT, request->start),
               jr_time_cell(request->end - request->start),
               jr_known_if(has_totals, jr_time_cell(request->queue_ns)),
               jr_known_if(has_totals && jr_jvm_has_cpu(query->catalogue, request->jvm),
                           jr_time_cell(request->cpu_ns)),
               jr_known_if(has_totals, jr_count_cell(request->queries)),
               jr_text_cell(needs_text ? kept(table, jr_request_trace_id(request).text) : NULL),
               jr_started_at_cell(query, request->start),
               jr_text_cell(needs_text ? kept(table, request->target) : NULL),
               jr_jvm_cell(query, request->jvm));
}

static void finish(struct jr_collector *collector)
{
    const uint64_t without_totals = ((struct requests_report *)collector)->without_totals;
    if (without_totals > 0)
        jr_query_warn(collector->query,
                      "the window ends within %s, whose queue time, CPU time and queries are "
                      "left empty",
                      jr_format_counted(without_totals, "request").text);
}

const struct jr_report jr_requests_report = {
    .name = "requests",
    .headings = {{"route", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"status", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"start_ns", JR_ROLE_MEASURE, .type = JR_CELL_INSTANT},
                 {"duration_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME},
                 {"queue_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME, .needs = JR_IN(TASKS)},
                 {"cpu_ns", JR_ROLE_MEASURE, JR_CELL_TIME, .needs = JR_IN(CPU),
                  .stays_empty = true},
                 {"queries", JR_ROLE_MEASURE, .type = JR_CELL_COUNT},
                 {"trace_id", JR_ROLE_DETAIL, .type = JR_CELL_TEXT},
                 {"started_at", JR_ROLE_DETAIL, .type = JR_CELL_WALL_TIME},
                 {"values", JR_ROLE_DETAIL, .type = JR_CELL_TEXT},
                 {"jvm", JR_ROLE_JVM, .type = JR_CELL_TEXT}},
    .order = {{"duration_ns", JR_DESCENDING}, {"start_ns", JR_ASCENDING}},
    .nothing = "No request came to a server that JRastro knows.",
    .needs = JR_IN(REQUESTS),
    .filters = JR_BY_WINDOW | JR_BY_THREAD,
    .size = sizeof(struct requests_report),
    .sink.request_end = add_request,
    .finish = finish,
};
