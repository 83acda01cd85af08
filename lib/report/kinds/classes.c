/* The classes report: the loading and initialising of each class. */
#include "report/report.h"

enum {
    LOAD_NS,
    INIT_NS,
    OUTCOME,
    LOADER
};

static void count_class(struct jr_sink *sink, struct jr_live_thread *thread,
                        const struct jr_event *event)
{
    (void)thread;
    if (event->kind == JR_EVENT_CLASS_LOAD) {
        uint64_t *sum =
            jr_sums(sink, JR_KEY((uint32_t)event->class_load.class_name, event->thread));
        sum[LOAD_NS] += event->class_load.duration;
        sum[LOADER] = event->class_load.loader;
    } else if (event->kind == JR_EVENT_CLASS_INIT) {
        uint64_t *sum =
            jr_sums(sink, JR_KEY((uint32_t)event->class_init.class_name, event->thread));
        sum[INIT_NS] += event->class_init.duration;
        sum[OUTCOME] = JR_MAX(sum[OUTCOME], event->class_init.outcome);
    }
}

static void add_class(struct jr_collector *collector, const struct jr_aggregate *row)
{
    struct jr_query *query = collector->query;
    const uint32_t thread = row->key.id[1];
    JR_ADD_ROW(collector->table, jr_name_cell(query, row->key.id[0]), jr_thread_cell(query, thread),
               jr_time_cell(row->sum[LOAD_NS]), jr_time_cell(row->sum[INIT_NS]),
               jr_word_cell(JR_FIELD_OUTCOME, row->sum[OUTCOME]), jr_thread_jvm_cell(query, thread),
               jr_thread_id_cell(query, thread), jr_name_cell(query, row->sum[LOADER]));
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
                 {"loader", JR_ROLE_DETAIL, .type = JR_CELL_TEXT}},
    .order = {{"init_ns", JR_DESCENDING}, {"load_ns", JR_DESCENDING}},
    .nothing = "No class was loaded or initialised.",
    .needs = JR_IN(CLASSES),
    .filters = JR_BY_WINDOW | JR_BY_THREAD,
    .sink.event = count_class,
    .add_row = add_class,
};
