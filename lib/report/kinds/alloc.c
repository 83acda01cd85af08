/* The alloc report: objects and bytes by class. */
#include "report/report.h"

enum {
    OBJECTS,
    BYTES,
    FREED
};

/* Samples and exact counts cover the same objects, so they are never added together. */
static void count_allocation(struct jr_sink *sink, struct jr_live_thread *thread,
                             const struct jr_event *event)
{
    (void)thread;
    if (event->kind == JR_EVENT_ALLOC) {
        const bool sampled = event->alloc.object == 0;
        uint64_t *sum = jr_sums(sink, JR_KEY((uint32_t)event->alloc.class_name, sampled));
        sum[OBJECTS] += sampled ? event->alloc.objects : 1;
        sum[BYTES] += event->alloc.bytes;
    } else if (event->kind == JR_EVENT_FREE) {
        jr_sums(sink, JR_KEY((uint32_t)event->free.class_name, false))[FREED]++;
    }
}

static void add_allocations(struct jr_collector *collector, const struct jr_aggregate *row)
{
    struct jr_query *query = collector->query;
    const bool sampled = row->key.id[1];
    JR_ADD_ROW(collector->table, jr_name_cell(query, row->key.id[0]),
               jr_count_cell(row->sum[OBJECTS]), jr_number_cell(JR_CELL_SIZE, row->sum[BYTES]),
               jr_minor_if(sampled, jr_count_cell(row->sum[FREED])),
               jr_word_cell(JR_FIELD_FLAG, sampled));
}

const struct jr_report jr_alloc_report = {
    .name = "alloc",
    .headings = {{"class", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"objects", JR_ROLE_HEADLINE, .type = JR_CELL_COUNT},
                 {"bytes", JR_ROLE_HEADLINE, .type = JR_CELL_SIZE},
                 {"freed_objects", JR_ROLE_MEASURE, .type = JR_CELL_COUNT, .needs = JR_IN(OBJECTS),
                  .stays_empty = true},
                 {"estimated", JR_ROLE_KEY, .type = JR_CELL_TEXT, .words = JR_FIELD_FLAG}},
    .order = {{"bytes", JR_DESCENDING}},
    .nothing = "No allocation was seen.",
    .needs = JR_IN(ALLOC) | JR_IN(OBJECTS),
    .filters = JR_BY_WINDOW | JR_BY_THREAD,
    .sink.event = count_allocation,
    .add_row = add_allocations,
};
