/* The probes report: the uses of each application probe. */
#include "report/report.h"

enum {
    USES,
    SPAN_NS,
    MESSAGES,
    LATENCY_NS
};

/* Zero if the event is no use of a probe. */
static uint64_t probe_used(const struct jr_query *query, const struct jr_event *event)
{
    /* A window opens with the values that were set before it. */
    const bool opening =
        event->time == query->selection->from && event->time > query->catalogue->start;
    switch (event->kind) {
    case JR_EVENT_PROBE_FIRE:
        return event->probe_fire.probe;
    case JR_EVENT_PROBE_SPAN:
        return event->probe_span.probe;
    case JR_EVENT_PROBE_SET:
        return opening ? 0 : event->probe_set.probe;
    case JR_EVENT_SEND:
        return event->send.probe;
    case JR_EVENT_RECEIVE:
        return event->receive.probe;
    default:
        return 0;
    }
}

static void count_probe(struct jr_sink *sink, struct jr_live_thread *thread,
                        const struct jr_event *event)
{
    (void)thread;
    const uint64_t probe = probe_used(jr_collector_of(sink)->query, event);
    if (probe != 0) {
        uint64_t *sum = jr_sums(sink, JR_KEY((uint32_t)probe));
        sum[USES]++;
        sum[SPAN_NS] += jr_event_end(event) - event->time;
    } else if (event->kind == JR_EVENT_ARROW && event->arrow.kind == JR_ARROW_MESSAGE) {
        uint64_t *sum = jr_sums(sink, JR_KEY((uint32_t)event->arrow.probe));
        sum[MESSAGES]++;
        sum[LATENCY_NS] += event->arrow.duration;
    }
}

static void add_probe(struct jr_collector *collector, const struct jr_aggregate *row)
{
    struct jr_query *query = collector->query;
    const struct jr_probe *probe = &query->catalogue->probes.items[row->key.id[0]];
    JR_ADD_ROW(collector->table, jr_name_cell(query, probe->provider),
               jr_name_cell(query, probe->name), jr_count_cell(row->sum[USES]),
               jr_time_cell(row->sum[SPAN_NS]), jr_count_cell(row->sum[MESSAGES]),
               jr_time_cell(row->sum[LATENCY_NS]));
}

const struct jr_report jr_probes_report = {
    .name = "probes",
    .headings = {{"provider", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"probe", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"count", JR_ROLE_HEADLINE, .type = JR_CELL_COUNT},
                 {"total_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME},
                 {"messages", JR_ROLE_MEASURE, .type = JR_CELL_COUNT, .is_appended = true},
                 {"latency_ns", JR_ROLE_MEASURE, .type = JR_CELL_TIME}},
    .order = {{"total_ns", JR_DESCENDING}, {"count", JR_DESCENDING}},
    .nothing = "The program used no application probe.",
    .needs = JR_IN(PROBES),
    .filters = JR_BY_WINDOW | JR_BY_THREAD,
    .sink.event = count_probe,
    .add_row = add_probe,
};
