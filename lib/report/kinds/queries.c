/* The queries report: each statement by route and site, and how often one request ran it. */
#include "base/hash.h"
#include "report/report.h"

#include <stdlib.h>

enum {
    SQL,
    ROUTE,
    SITE
};
enum {
    COUNT,
    MAX_PER_REQUEST,
    TOTAL_NS,
    MAX_NS
};

struct queries_report {
    struct jr_collector collector;
    /* For each open request, a jr_map from a row's place to the request's queries in it. */
    struct jr_map requests;
};

static uint64_t key_of(const struct jr_query *query, uint32_t thread, uint64_t request)
{
    return jr_digest(query->catalogue->threads.items[thread].jvm, request);
}

static void free_counts(uint64_t counts)
{
    if (counts != 0)
        jr_map_free(jr_map_pointer(counts));
    free(jr_map_pointer(counts));
}

/* Returns how many of the row's queries the request has now made; zero when out of memory. */
static uint64_t count_for_request(struct queries_report *report, uint64_t request, uint64_t row)
{
    struct jr_map *counts = jr_map_pointer(jr_map_get(&report->requests, request));
    if (counts == NULL) {
        counts = calloc(1, sizeof *counts);
        if (counts == NULL || !jr_map_set(&report->requests, request, (uintptr_t)counts)) {
            free(counts);
            return 0;
        }
    }
    const uint64_t count = jr_map_get(counts, row) + 1;
    return jr_map_set(counts, row, count) ? count : 0;
}

static void count_query(struct jr_sink *sink, struct jr_live_thread *thread,
                        const struct jr_event *event)
{
    (void)thread;
    if (event->kind != JR_EVENT_QUERY)
        return;
    struct queries_report *report = (struct queries_report *)sink;
    struct jr_query *query = report->collector.query;
    const uint32_t site = jr_query_site(query, event->query.frame, (uint32_t)event->query.method);
    uint64_t *sum =
        jr_site_sums(sink, JR_KEY((uint32_t)event->query.sql, (uint32_t)event->query.route, site),
                     event->query.inferred != 0);
    sum[COUNT]++;
    sum[TOTAL_NS] += event->query.duration;
    sum[MAX_NS] = JR_MAX(sum[MAX_NS], event->query.duration);
    if (event->query.request == 0)
        return;
    const uint64_t count =
        count_for_request(report, key_of(query, event->thread, event->query.request),
                          jr_map_pair(event->query.sql, site));
    sum[MAX_PER_REQUEST] = JR_MAX(sum[MAX_PER_REQUEST], count);
    if (count == 0)
        jr_fail_memory(query->error);
}

static void forget_request(struct jr_sink *sink, const struct jr_request *request)
{
    struct queries_report *report = (struct queries_report *)sink;
    free_counts(jr_map_take(&report->requests,
                            key_of(report->collector.query, request->thread, request->id)));
}

static void add_row(struct jr_collector *collector, const struct jr_aggregate *row)
{
    const struct jr_query *query = collector->query;
    const uint32_t *id = row->key.id;
    JR_ADD_ROW(collector->table, jr_name_cell(query, id[SQL]), jr_name_cell(query, id[ROUTE]),
               jr_site_cell(query, id[SITE]), jr_count_cell(row->sum[COUNT]),
               jr_known_if(row->sum[MAX_PER_REQUEST] > 0, jr_count_cell(row->sum[MAX_PER_REQUEST])),
               jr_time_cell(row->sum[TOTAL_NS]), jr_time_cell(row->sum[MAX_NS]),
               jr_inferred_cell(row->is_inferred));
}

static void close_queries(struct jr_collector *collector)
{
    struct jr_map *requests = &((struct queries_report *)collector)->requests;
    for (size_t i = 0; i < requests->capacity; i++)
        free_counts(requests->slots[i].value);
    jr_map_free(requests);
}

const struct jr_report jr_queries_report = {
    .name = "queries",
    .headings = {{"sql", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"route", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"site", JR_ROLE_KEY, JR_CELL_TEXT, .needs = JR_IN(STACKS), .stays_empty = true},
                 {"count", JR_ROLE_HEADLINE, .type = JR_CELL_COUNT},
                 {"max_per_request", JR_ROLE_HEADLINE, .type = JR_CELL_COUNT},
                 {"total_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME},
                 {"max_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME},
                 JR_INFERRED_HEADING},
    .order = {{"total_ns", JR_DESCENDING}},
    .nothing = "The program ran no statement through JDBC.",
    .needs = JR_IN(REQUESTS),
    .filters = JR_BY_WINDOW | JR_BY_THREAD | JR_BY_METHOD,
    .size = sizeof(struct queries_report),
    .sink = {.event = count_query, .request_end = forget_request},
    .add_row = add_row,
    .close = close_queries,
};
