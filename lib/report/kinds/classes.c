/* The classes report: the loading and initialising of each class. */
#include "report/report.h"

#include <stdlib.h>

enum {
    LOAD_NS,
    INIT_NS,
    SELF_INIT_NS,
    /* The outcome, and above it the loader. */
    FACTS
};

/* A thread's initialisers that have yet to end, outermost first. */
struct open_initialiser {
    uint64_t end;
    uint32_t class_name;
};
typedef JR_ARRAY(struct open_initialiser) open_initialisers;

static uint64_t facts_of(uint64_t loader, uint64_t outcome)
{
    return loader << 32 | outcome;
}

/* An initialiser's own time lacks that of those which it set off. */
static void count_initialiser(struct jr_sink *sink, struct jr_live_thread *thread,
                              const struct jr_event *event)
{
    const struct open_initialiser own = {jr_event_end(event),
                                         (uint32_t)event->class_init.class_name};
    uint64_t *sum = jr_sums(sink, JR_KEY(own.class_name, event->thread));
    sum[INIT_NS] += event->class_init.duration;
    sum[SELF_INIT_NS] += event->class_init.duration;
    sum[FACTS] =
        facts_of(sum[FACTS] >> 32, JR_MAX((uint32_t)sum[FACTS], event->class_init.outcome));
    if (thread == NULL)
        return;
    open_initialisers *open = jr_thread_state_of(sink, thread);
    while (open->count > 0 && open->items[open->count - 1].end <= event->time)
        open->count--;
    if (open->count > 0) {
        sum = jr_sums(sink, JR_KEY(open->items[open->count - 1].class_name, event->thread));
        sum[SELF_INIT_NS] -= JR_MIN(event->class_init.duration, sum[SELF_INIT_NS]);
    }
    if (!JR_PUSH(*open, own))
        jr_fail_memory(jr_collector_of(sink)->query->error);
}

static void end_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)time;
    free(((open_initialisers *)jr_thread_state_of(sink, thread))->items);
}

static void count_class(struct jr_sink *sink, struct jr_live_thread *thread,
                        const struct jr_event *event)
{
    if (event->kind == JR_EVENT_CLASS_LOAD) {
        uint64_t *sum =
            jr_sums(sink, JR_KEY((uint32_t)event->class_load.class_name, event->thread));
        sum[LOAD_NS] += event->class_load.duration;
        sum[FACTS] = facts_of(event->class_load.loader, (uint32_t)sum[FACTS]);
    } else if (event->kind == JR_EVENT_CLASS_INIT) {
        count_initialiser(sink, thread, event);
    }
}

static void add_class(struct jr_collector *collector, const struct jr_aggregate *row)
{
    struct jr_query *query = collector->query;
    const uint32_t thread = row->key.id[1];
    JR_ADD_ROW(collector->table, jr_name_cell(query, row->key.id[0]), jr_thread_cell(query, thread),
               jr_time_cell(row->sum[LOAD_NS]), jr_time_cell(row->sum[INIT_NS]),
               jr_word_cell(JR_FIELD_OUTCOME, (uint32_t)row->sum[FACTS]),
               jr_thread_jvm_cell(query, thread), jr_thread_id_cell(query, thread),
               jr_name_cell(query, row->sum[FACTS] >> 32), jr_time_cell(row->sum[SELF_INIT_NS]));
}

const struct jr_report jr_classes_report = {
    .name = "classes",
    .headings = {{"class", JR_ROLE_KEY, .type = JR_CELL_TEXT},
                 {"thread", JR_ROLE_THREAD, .type = JR_CELL_TEXT},
                 {"load_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME},
                 {"init_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME},
                 {"outcome", JR_ROLE_KEY, .type = JR_CELL_TEXT, .words = JR_FIELD_OUTCOME},
                 {"jvm", JR_ROLE_JVM, .type = JR_CELL_TEXT},
                 {"thread_id", JR_ROLE_DETAIL, .type = JR_CELL_ID},
                 {"loader", JR_ROLE_DETAIL, .type = JR_CELL_TEXT},
                 {"self_init_ns", JR_ROLE_HEADLINE, .type = JR_CELL_TIME, .is_appended = true}},
    .order = {{"self_init_ns", JR_DESCENDING}, {"load_ns", JR_DESCENDING}},
    .nothing = "No class was loaded or initialised.",
    .needs = JR_IN(CLASSES),
    .filters = JR_BY_WINDOW | JR_BY_THREAD,
    .sink = {.thread_state_size = sizeof(open_initialisers),
             .thread_end = end_thread,
             .event = count_class},
    .add_row = add_class,
};
