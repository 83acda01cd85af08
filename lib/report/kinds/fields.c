/* The fields report: the reads and writes of watched fields. */
#include "report/report.h"

#include <stdlib.h>
#include <string.h>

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
    const uint32_t method = jr_event_site(thread, event->field_access.method);
    if (!jr_query_wants(query, method))
        return;
    uint64_t *sum =
        jr_sums(sink, JR_KEY((uint32_t)event->field_access.field, event->thread, method));
    sum[event->field_access.write ? WRITES : READS]++;
    if (event->field_access.write)
        keep_value(jr_collector_of(sink)->table, sum, event);
}

static void add_field(struct jr_collector *collector, const struct jr_aggregate *row)
{
    struct jr_query *query = collector->query;
    const uint32_t thread = row->key.id[1];
    const uint32_t method = row->key.id[2];
    const uint64_t value = row->sum[LAST_VALUE];
    JR_ADD_ROW(collector->table, jr_name_cell(query, row->key.id[0]), jr_thread_cell(query, thread),
               jr_method_cell(query, method), jr_count_cell(row->sum[READS]),
               jr_count_cell(row->sum[WRITES]),
               jr_text_cell(value > 0 ? collector->table->kept.items[value - 1] : ""),
               jr_thread_jvm_cell(query, thread), jr_thread_id_cell(query, thread),
               jr_descriptor_cell(query, method));
}

const struct jr_report jr_fields_report = {
    .name = "fields",
    .headings = {{"field", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"thread", JR_ROLE_THREAD, .type = JR_CELL_TEXT},
                 {"method", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"reads", JR_ROLE_HEADLINE, .type = JR_CELL_COUNT},
                 {"writes", JR_ROLE_HEADLINE, .type = JR_CELL_COUNT},
                 {"last_value", JR_ROLE_FLAG, .type = JR_CELL_TEXT},
                 {"jvm", JR_ROLE_JVM, .type = JR_CELL_TEXT},
                 {"thread_id", JR_ROLE_DETAIL, .type = JR_CELL_ID},
                 {"descriptor", JR_ROLE_KEY, .type = JR_CELL_TEXT}},
    .order = {{"writes", JR_DESCENDING}, {"reads", JR_DESCENDING}},
    .nothing = "No watched field was read or written: record with --watch CLASS.FIELD.",
    .needs = JR_IN(WATCH),
    .filters = JR_BY_WINDOW | JR_BY_THREAD | JR_BY_METHOD,
    .sink.event = count_access,
    .add_row = add_field,
};
