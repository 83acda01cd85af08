/* The reports slowest and values: the longest single calls, and those that have values. */
#include "analysis/ranking.h"
#include "report/report.h"

enum {
    DEFAULT_CALLS = 20
};

struct slowest {
    struct jr_collector collector;
    struct jr_ranking ranking;
};

static void add_row(struct jr_collector *collector, const struct jr_execution *call,
                    bool values_come_first)
{
    struct jr_query *query = collector->query;
    const struct jr_cell thread = jr_thread_cell(query, call->thread);
    const struct jr_cell method = jr_method_cell(query, call->name);
    const struct jr_cell start = jr_number_cell(JR_CELL_INSTANT, call->start);
    const struct jr_cell jvm = jr_thread_jvm_cell(query, call->thread);
    const struct jr_cell id = jr_thread_id_cell(query, call->thread);
    const struct jr_cell descriptor = jr_descriptor_cell(query, call->name);
    const struct jr_cell values =
        jr_text_cell(call->values != NULL ? jr_table_keep(collector->table, call->values) : "");
    if (values_come_first)
        JR_ADD_ROW(collector->table, thread, method, start, jr_time_cell(call->duration), values,
                   jvm, id, descriptor);
    else
        JR_ADD_ROW(collector->table, thread, method, start, jr_time_cell(call->duration), jvm, id,
                   descriptor, values, jr_started_at_cell(query, call->start));
}

static void open_ranking(struct jr_collector *collector, enum jr_choice choice, size_t wanted)
{
    struct jr_ranking *ranking = &((struct slowest *)collector)->ranking;
    const struct jr_query *query = collector->query;
    jr_ranking_open(ranking, (struct jr_ranking_options){choice, .wanted = wanted},
                    query->catalogue, query->selection, query->error);
    collector->replayed = &ranking->sink;
}

static void open_slowest(struct jr_collector *collector)
{
    const size_t top = collector->result->top;
    open_ranking(collector, JR_CHOOSE_CALLS, top > 0 ? top : DEFAULT_CALLS);
}

/* A gate and a diff get every call that has values, whatever --top says. */
static void open_values(struct jr_collector *collector)
{
    const struct jr_result *result = collector->result;
    open_ranking(collector, JR_CHOOSE_CALLS_WITH_VALUES,
                 result->top > 0 && result->limit > 0 ? result->top : SIZE_MAX);
}

/* The table takes over each call's values. */
static void finish(struct jr_collector *collector)
{
    struct jr_ranking *ranking = &((struct slowest *)collector)->ranking;
    jr_ranking_finish(ranking);
    while (ranking->slowest.count > 0)
        add_row(collector, &ranking->slowest.items[--ranking->slowest.count],
                ranking->options.choice == JR_CHOOSE_CALLS_WITH_VALUES);
}

static void close_slowest(struct jr_collector *collector)
{
    jr_ranking_free(&((struct slowest *)collector)->ranking);
}

const struct jr_report jr_slowest_report = {
    .name = "slowest",
    .headings = {{"thread", JR_ROLE_THREAD, .type = JR_CELL_TEXT},
                 {"method", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"start_ns", JR_ROLE_MEASURE, .type = JR_CELL_INSTANT},
                 {"duration_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME, .is_one_call = true},
                 {"jvm", JR_ROLE_JVM, .type = JR_CELL_TEXT},
                 {"thread_id", JR_ROLE_DETAIL, .type = JR_CELL_ID},
                 {"descriptor", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"values", JR_ROLE_DETAIL, .type = JR_CELL_TEXT, .needs = JR_IN(VALUES),
                  .stays_empty = true, .is_appended = true},
                 {"started_at", JR_ROLE_DETAIL, .type = JR_CELL_WALL_TIME, .is_appended = true}},
    .order = {{"duration_ns", JR_DESCENDING}, {"start_ns", JR_ASCENDING}},
    .nothing = "No calls.",
    .needs = JR_IN(METHODS),
    .filters = JR_BY_CALLS,
    .size = sizeof(struct slowest),
    .finish = finish,
    .close = close_slowest,
    .open = open_slowest,
};

const struct jr_report jr_values_report = {
    .name = "values",
    .headings = {{"thread", JR_ROLE_THREAD, .type = JR_CELL_TEXT},
                 {"method", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"start_ns", JR_ROLE_MEASURE, .type = JR_CELL_INSTANT},
                 {"duration_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME, .is_one_call = true},
                 {"values", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"jvm", JR_ROLE_JVM, .type = JR_CELL_TEXT},
                 {"thread_id", JR_ROLE_DETAIL, .type = JR_CELL_ID},
                 {"descriptor", JR_ROLE_KEY, .type = JR_CELL_TEXT}},
    .order = {{"duration_ns", JR_DESCENDING}, {"start_ns", JR_ASCENDING}},
    .nothing = "No call has values. To record some, give jrastro-record --values.",
    .needs = JR_IN(VALUES),
    .filters = JR_BY_CALLS,
    .size = sizeof(struct slowest),
    .finish = finish,
    .close = close_slowest,
    .open = open_values,
};
