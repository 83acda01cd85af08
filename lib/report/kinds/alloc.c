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

static void add_allocations(struct jr_query *query, const struct jr_group *group)
{
    const bool sampled = group->key.id[1];
    JR_ADD_ROW(&query->table, jr_name_cell(query, group->key.id[0]),
               jr_count_cell(group->sum[OBJECTS]), jr_number_cell(JR_CELL_SIZE, group->sum[BYTES]),
               jr_minor_if(sampled, jr_count_cell(group->sum[FREED])),
               jr_word_cell(JR_FIELD_FLAG, sampled));
}

static void fill(struct jr_query *query)
{
    jr_collect(&(struct jr_collector){{.event = count_allocation}, .query = query},
               add_allocations);
}

const struct jr_report jr_alloc_report = {
    .name = "alloc",
    .headings = {{"class", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"objects", JR_ROLE_HEADLINE, .type = JR_CELL_COUNT},
                 {"bytes", JR_ROLE_HEADLINE, .type = JR_CELL_SIZE},
                 {"freed_objects", JR_ROLE_MEASURE, .type = JR_CELL_COUNT},
                 {"estimated", JR_ROLE_KEY, .type = JR_CELL_TEXT, .words = JR_FIELD_FLAG}},
    .order = {{"bytes", JR_DESCENDING}},
    .group = "alloc",
    .other_group = "objects",
    .nothing = "No allocation was seen.",
    .fill = fill,
};
