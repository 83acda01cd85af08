/* The reports of what the program did besides calling: exceptions, probes and fields. */
#include "report/report.h"

#include <stdlib.h>
#include <string.h>

/* The method that an event names, or else the one that it happened in. */
static uint32_t site(const struct jr_live_thread *thread, uint64_t named)
{
    return named == 0 && thread != NULL ? jr_innermost(thread) : (uint32_t)named;
}

static void count_exception(struct jr_sink *sink, struct jr_live_thread *thread,
                            const struct jr_event *event)
{
    if (event->kind != JR_EVENT_EXCEPTION)
        return;
    const uint32_t method = site(thread, event->exception.method);
    if (jr_query_wants(jr_collector_of(sink)->query, method))
        jr_sums(sink, JR_KEY((uint32_t)event->exception.class_name, method))[0]++;
}

static void add_exception(struct jr_query *query, const struct jr_group *group)
{
    const uint32_t method = group->key.id[1];
    JR_ADD_ROW(&query->table, jr_name_cell(query, group->key.id[0]), jr_method_cell(query, method),
               jr_count_cell(group->sum[0]), jr_descriptor_cell(query, method));
}

static void fill_exceptions(struct jr_query *query)
{
    jr_collect(&(struct jr_collector){{.event = count_exception}, .query = query}, add_exception);
}

const struct jr_report jr_exceptions_report = {
    .name = "exceptions",
    .headings = {{"class", JR_ROLE_KEY},
                 {"method", JR_ROLE_KEY},
                 {"count", JR_ROLE_HEADLINE},
                 {"descriptor", JR_ROLE_KEY}},
    .order = {{"count", JR_DESCENDING}},
    .group = "exceptions",
    .nothing = "No exception passed through a traced method.",
    .fill = fill_exceptions,
};

enum {
    USES,
    SPAN_NS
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
    }
}

static void add_probe(struct jr_query *query, const struct jr_group *group)
{
    const struct jr_probe *probe = &query->catalogue->probes.items[group->key.id[0]];
    JR_ADD_ROW(&query->table, jr_name_cell(query, probe->provider),
               jr_name_cell(query, probe->name), jr_count_cell(group->sum[USES]),
               jr_time_cell(group->sum[SPAN_NS]));
}

static void fill_probes(struct jr_query *query)
{
    jr_collect(&(struct jr_collector){{.event = count_probe}, .query = query}, add_probe);
}

const struct jr_report jr_probes_report = {
    .name = "probes",
    .headings = {{"provider", JR_ROLE_KEY},
                 {"probe", JR_ROLE_KEY},
                 {"count", JR_ROLE_HEADLINE},
                 {"total_ns", JR_ROLE_HEADLINE}},
    .order = {{"total_ns", JR_DESCENDING}, {"count", JR_DESCENDING}},
    .group = "probes",
    .nothing = "The program used no application probe.",
    .fill = fill_probes,
};

enum {
    READS,
    WRITES,
    /* One more than the place of the last value written, among the table's kept texts. */
    LAST_VALUE
};

static void keep_value(struct jr_table *table, uint64_t *sum, const struct jr_event *event)
{
    char *value = strndup(event->text_length > 0 ? event->text : "", event->text_length);
    if (sum[LAST_VALUE] == 0 || value == NULL) {
        jr_table_keep(table, value);
        sum[LAST_VALUE] = table->kept.count;
    } else {
        free(table->kept.items[sum[LAST_VALUE] - 1]);
        table->kept.items[sum[LAST_VALUE] - 1] = value;
    }
}

static void count_access(struct jr_sink *sink, struct jr_live_thread *thread,
                         const struct jr_event *event)
{
    if (event->kind != JR_EVENT_FIELD)
        return;
    struct jr_query *query = jr_collector_of(sink)->query;
    const uint32_t method = site(thread, event->field_access.method);
    if (!jr_query_wants(query, method))
        return;
    uint64_t *sum =
        jr_sums(sink, JR_KEY((uint32_t)event->field_access.field, event->thread, method));
    sum[event->field_access.write ? WRITES : READS]++;
    if (event->field_access.write)
        keep_value(&query->table, sum, event);
}

static void add_field(struct jr_query *query, const struct jr_group *group)
{
    const uint32_t thread = group->key.id[1];
    const uint32_t method = group->key.id[2];
    const uint64_t value = group->sum[LAST_VALUE];
    JR_ADD_ROW(&query->table, jr_name_cell(query, group->key.id[0]), jr_thread_cell(query, thread),
               jr_method_cell(query, method), jr_count_cell(group->sum[READS]),
               jr_count_cell(group->sum[WRITES]),
               jr_text_cell(value > 0 ? query->table.kept.items[value - 1] : ""),
               jr_thread_jvm_cell(query, thread), jr_thread_id_cell(query, thread),
               jr_descriptor_cell(query, method));
}

static void fill_fields(struct jr_query *query)
{
    jr_collect(&(struct jr_collector){{.event = count_access}, .query = query}, add_field);
}

const struct jr_report jr_fields_report = {
    .name = "fields",
    .headings = {{"field", JR_ROLE_KEY},
                 {"thread", JR_ROLE_KEY},
                 {"method", JR_ROLE_KEY},
                 {"reads", JR_ROLE_HEADLINE},
                 {"writes", JR_ROLE_HEADLINE},
                 {"last_value", JR_ROLE_FLAG},
                 {"jvm", JR_ROLE_JVM},
                 {"thread_id", JR_ROLE_DETAIL},
                 {"descriptor", JR_ROLE_KEY}},
    .order = {{"writes", JR_DESCENDING}, {"reads", JR_DESCENDING}},
    .nothing = "No watched field was read or written: record with --watch CLASS.FIELD.",
    .fill = fill_fields,
};
