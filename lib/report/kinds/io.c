/* The io report: operations on sockets and files, by target and site. */
#include "report/report.h"

enum {
    KIND,
    OPERATION,
    TARGET,
    SITE
};
enum {
    COUNT,
    BYTES,
    TOTAL_NS,
    MAX_NS
};

/* In the place of a site, for the operations of bursts, which have no records of their own. */
#define SUMMED UINT32_MAX

static void count_burst(struct jr_sink *sink, const struct jr_event *event)
{
    uint64_t *sum =
        jr_sums(sink, JR_KEY((uint32_t)event->io_sum.kind, (uint32_t)event->io_sum.operation,
                             (uint32_t)event->io_sum.target, SUMMED));
    sum[COUNT] += event->io_sum.count;
    sum[BYTES] += event->io_sum.bytes;
    sum[TOTAL_NS] += event->io_sum.total_ns;
}

static void count_operation(struct jr_sink *sink, struct jr_live_thread *thread,
                            const struct jr_event *event)
{
    jr_count_skipped_stacks(sink, thread, event);
    if (event->kind == JR_EVENT_IO_SUM)
        count_burst(sink, event);
    if (event->kind != JR_EVENT_IO)
        return;
    const uint32_t site =
        jr_query_site(jr_collector_of(sink)->query, event->io.frame, jr_event_site(thread, 0));
    uint64_t *sum = jr_site_sums(sink,
                                 JR_KEY((uint32_t)event->io.kind, (uint32_t)event->io.operation,
                                        (uint32_t)event->io.target, site),
                                 event->io.inferred != 0);
    sum[COUNT]++;
    sum[BYTES] += event->io.bytes;
    sum[TOTAL_NS] += event->io.duration;
    sum[MAX_NS] = JR_MAX(sum[MAX_NS], event->io.duration);
}

static void add_operations(struct jr_collector *collector, const struct jr_aggregate *row)
{
    struct jr_query *query = collector->query;
    const uint32_t *id = row->key.id;
    const bool is_summed = id[SITE] == SUMMED;
    JR_ADD_ROW(collector->table, jr_word_cell(JR_FIELD_IO_KIND, id[KIND]),
               jr_word_cell(JR_FIELD_IO_OPERATION, id[OPERATION]), jr_name_cell(query, id[TARGET]),
               is_summed ? jr_text_cell("[summed]") : jr_site_cell(query, id[SITE]),
               jr_count_cell(row->sum[COUNT]), jr_number_cell(JR_CELL_SIZE, row->sum[BYTES]),
               jr_time_cell(row->sum[TOTAL_NS]),
               is_summed ? jr_number_cell(JR_CELL_NONE, 0) : jr_time_cell(row->sum[MAX_NS]),
               jr_inferred_cell(row->is_inferred));
}

const struct jr_report jr_io_report = {
    .name = "io",
    .headings = {{"kind", JR_ROLE_KEY, .type = JR_CELL_TEXT, .words = JR_FIELD_IO_KIND},
                 {"operation", JR_ROLE_KEY, .type = JR_CELL_TEXT, .words = JR_FIELD_IO_OPERATION},
                 {"target", JR_ROLE_TARGET, .type = JR_CELL_TEXT},
                 {"site", JR_ROLE_KEY, .type = JR_CELL_TEXT, .needs = JR_IN(STACKS),
                  .stays_empty = true},
                 {"count", JR_ROLE_HEADLINE, .type = JR_CELL_COUNT},
                 {"bytes", JR_ROLE_HEADLINE, .type = JR_CELL_SIZE},
                 {"total_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME},
                 {"max_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME},
                 JR_INFERRED_HEADING},
    .order = {{"total_ns", JR_DESCENDING}, {"count", JR_DESCENDING}},
    .nothing = "The program used no socket or file.",
    .needs = JR_IN(IO),
    .filters = JR_BY_WINDOW | JR_BY_THREAD | JR_BY_METHOD,
    .sink.event = count_operation,
    .add_row = add_operations,
};
