/* The memory report: the bytes that each site made of each class, and those still alive. */
#include "report/report.h"

#include <stdlib.h>

enum {
    BYTES,
    LIVE_BYTES,
    SAMPLES
};

enum {
    /* A heap grows if the second half of the time added so many bytes, and this fraction. */
    LEAST_GROWTH = 4 << 20,
    GROWTH_DIVISOR = 8,
};

struct survivor {
    uint32_t class_name, frame;
    uint64_t bytes;
};

struct census_total {
    uint64_t time, bytes;
};

/* A JVM's last census counts, unless an earlier one was taken as its heap ran out. */
struct jvm_census {
    JR_ARRAY(struct survivor) survivors;
    JR_ARRAY(struct census_total) totals;
    bool was_exhausted, skips_parts;
};

struct memory {
    struct jr_collector collector;
    struct jvm_census *jvms;
    bool has_census;
};

static uint64_t *sums_of(struct jr_sink *sink, uint64_t class_name, uint64_t frame)
{
    return jr_sums(
        sink, JR_KEY((uint32_t)class_name, jr_query_site(jr_collector_of(sink)->query, frame, 0)));
}

static bool begin_census(struct jvm_census *census, const struct jr_event *event)
{
    census->skips_parts = census->was_exhausted && !event->census.heap_exhausted;
    census->was_exhausted |= event->census.heap_exhausted != 0;
    if (!census->skips_parts)
        census->survivors.count = 0;
    return JR_PUSH(census->totals, ((struct census_total){event->time, event->census.bytes}));
}

static void take_event(struct jr_sink *sink, struct jr_live_thread *thread,
                       const struct jr_event *event)
{
    jr_count_skipped_stacks(sink, thread, event);
    if (event->kind == JR_EVENT_ALLOC && event->alloc.object == 0) {
        uint64_t *sum = sums_of(sink, event->alloc.class_name, event->alloc.frame);
        sum[BYTES] += event->alloc.bytes;
        sum[SAMPLES]++;
    }
    if (event->kind != JR_EVENT_CENSUS && event->kind != JR_EVENT_ALIVE)
        return;
    struct memory *memory = (struct memory *)sink;
    struct jr_query *query = memory->collector.query;
    struct jvm_census *census = &memory->jvms[query->catalogue->threads.items[event->thread].jvm];
    bool has_room = true;
    if (event->kind == JR_EVENT_CENSUS) {
        memory->has_census = true;
        has_room = begin_census(census, event);
    } else if (census->totals.count > 0 && !census->skips_parts) {
        has_room = JR_PUSH(census->survivors,
                           ((struct survivor){(uint32_t)event->alive.class_name,
                                              (uint32_t)event->alive.frame, event->alive.bytes}));
    }
    if (!has_room)
        jr_fail_memory(query->error);
}

static bool grows(const struct jvm_census *census)
{
    if (census->totals.count == 0)
        return false;
    const struct census_total *first = census->totals.items;
    const struct census_total *last = first + census->totals.count - 1;
    const struct census_total *middle = last;
    while (middle->time - first->time > (last->time - first->time) / 2)
        middle--;
    return census->was_exhausted ||
           last->bytes >
               middle->bytes + JR_MAX(middle->bytes / GROWTH_DIVISOR, (uint64_t)LEAST_GROWTH);
}

/* Where the heap grows, what stays matters more than what is made. */
static void choose_order(struct jr_collector *collector, bool heap_grows)
{
    struct jr_result *result = collector->result;
    if (!heap_grows || result->sort != NULL)
        return;
    result->sort = "live_bytes";
    jr_table_limit(
        collector->table,
        jr_report_order(result->report, (struct jr_sort_key){result->sort, JR_DESCENDING}).keys,
        result->limit);
}

static void finish(struct jr_collector *collector)
{
    struct memory *memory = (struct memory *)collector;
    const struct jr_query *query = collector->query;
    bool heap_grows = false;
    for (size_t jvm = 0; jvm < query->catalogue->jvms.count; jvm++) {
        const struct jvm_census *census = &memory->jvms[jvm];
        for (size_t i = 0; i < census->survivors.count; i++) {
            const struct survivor *part = &census->survivors.items[i];
            sums_of(&collector->sink, part->class_name, part->frame)[LIVE_BYTES] += part->bytes;
        }
        heap_grows |= grows(census);
    }
    choose_order(collector, heap_grows);
    for (size_t i = 0; i < collector->sums.list.count; i++) {
        const struct jr_aggregate *row = &collector->sums.list.items[i];
        JR_ADD_ROW(collector->table, jr_name_cell(query, row->key.id[0]),
                   jr_site_cell(query, row->key.id[1]),
                   jr_number_cell(JR_CELL_SIZE, row->sum[BYTES]),
                   memory->has_census ? jr_number_cell(JR_CELL_SIZE, row->sum[LIVE_BYTES])
                                      : (struct jr_cell){.type = JR_CELL_NONE},
                   jr_count_cell(row->sum[SAMPLES]));
    }
}

static void open_memory(struct jr_collector *collector)
{
    ((struct memory *)collector)->jvms = jr_query_allocate(
        collector->query, collector->query->catalogue->jvms.count, sizeof(struct jvm_census));
}

static void close_memory(struct jr_collector *collector)
{
    struct jvm_census *jvms = ((struct memory *)collector)->jvms;
    for (size_t jvm = 0; jvms != NULL && jvm < collector->query->catalogue->jvms.count; jvm++) {
        free(jvms[jvm].survivors.items);
        free(jvms[jvm].totals.items);
    }
    free(jvms);
}

const struct jr_report jr_memory_report = {
    .name = "memory",
    .headings = {{"class", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"site", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"bytes", JR_ROLE_HEADLINE, .type = JR_CELL_SIZE},
                 {"live_bytes", JR_ROLE_HEADLINE, .type = JR_CELL_SIZE},
                 {"samples", JR_ROLE_MEASURE, .type = JR_CELL_COUNT}},
    .order = {{"bytes", JR_DESCENDING}, {"live_bytes", JR_DESCENDING}},
    .nothing = "No allocation was sampled.",
    .needs = JR_IN(ALLOC),
    .filters = JR_BY_WINDOW | JR_BY_METHOD,
    .size = sizeof(struct memory),
    .sink.event = take_event,
    .open = open_memory,
    .finish = finish,
    .close = close_memory,
};
