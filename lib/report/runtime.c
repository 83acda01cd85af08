/* The reports of what the JVM did: gc, jit, alloc and classes. */
#include "report/report.h"

static void add_pause(struct jr_sink *sink, struct jr_live_thread *thread,
                      const struct jr_event *event)
{
    (void)thread;
    struct jr_query *query = jr_collector_of(sink)->query;
    if (event->kind == JR_EVENT_GC)
        JR_ADD_ROW(&query->table, jr_thread_jvm_cell(query, event->thread),
                   jr_number_cell(JR_CELL_INSTANT, event->time), jr_time_cell(event->gc.duration));
}

static void fill_gc(struct jr_query *query)
{
    jr_collect(&(struct jr_collector){{.event = add_pause}, .query = query}, NULL);
}

const struct jr_report jr_gc_report = {
    .name = "gc",
    .headings = {{"jvm", JR_ROLE_JVM},
                 {"start_ns", JR_ROLE_HEADLINE},
                 {"duration_ns", JR_ROLE_HEADLINE}},
    .order = {{"start_ns", JR_ASCENDING}},
    .group = "gc",
    .nothing = "No garbage collection paused the program.",
    .fill = fill_gc,
};

static void add_compilation(struct jr_sink *sink, struct jr_live_thread *thread,
                            const struct jr_event *event)
{
    (void)thread;
    struct jr_query *query = jr_collector_of(sink)->query;
    if (event->kind != JR_EVENT_COMPILE || !jr_query_wants(query, event->compile.method))
        return;
    JR_ADD_ROW(&query->table, jr_method_cell(query, event->compile.method),
               jr_number_cell(JR_CELL_ID, event->compile.tier),
               jr_number_cell(JR_CELL_INSTANT, event->time), jr_time_cell(event->compile.duration),
               jr_number_cell(JR_CELL_SIZE, event->compile.code_bytes),
               jr_thread_jvm_cell(query, event->thread),
               jr_name_cell(query, event->compile.compiler),
               jr_descriptor_cell(query, event->compile.method));
}

static void fill_jit(struct jr_query *query)
{
    jr_collect(&(struct jr_collector){{.event = add_compilation}, .query = query}, NULL);
}

const struct jr_report jr_jit_report = {
    .name = "jit",
    .headings = {{"method", JR_ROLE_KEY},
                 {"tier", JR_ROLE_KEY},
                 {"start_ns", JR_ROLE_MEASURE},
                 {"duration_ns", JR_ROLE_HEADLINE},
                 {"code_bytes", JR_ROLE_HEADLINE},
                 {"jvm", JR_ROLE_JVM},
                 {"compiler", JR_ROLE_DETAIL},
                 {"descriptor", JR_ROLE_KEY}},
    .order = {{"duration_ns", JR_DESCENDING}, {"start_ns", JR_ASCENDING}},
    .group = "jit",
    .nothing = "No method was compiled.",
    .fill = fill_jit,
};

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

static void fill_alloc(struct jr_query *query)
{
    jr_collect(&(struct jr_collector){{.event = count_allocation}, .query = query},
               add_allocations);
}

const struct jr_report jr_alloc_report = {
    .name = "alloc",
    .headings = {{"class", JR_ROLE_KEY},
                 {"objects", JR_ROLE_HEADLINE},
                 {"bytes", JR_ROLE_HEADLINE},
                 {"freed_objects", JR_ROLE_MEASURE},
                 {"estimated", JR_ROLE_KEY}},
    .order = {{"bytes", JR_DESCENDING}},
    .group = "alloc",
    .other_group = "objects",
    .nothing = "No allocation was seen.",
    .fill = fill_alloc,
};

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

static void add_class(struct jr_query *query, const struct jr_group *group)
{
    const uint32_t thread = group->key.id[1];
    JR_ADD_ROW(&query->table, jr_name_cell(query, group->key.id[0]), jr_thread_cell(query, thread),
               jr_time_cell(group->sum[LOAD_NS]), jr_time_cell(group->sum[INIT_NS]),
               jr_word_cell(JR_FIELD_OUTCOME, group->sum[OUTCOME]),
               jr_thread_jvm_cell(query, thread), jr_thread_id_cell(query, thread),
               jr_name_cell(query, group->sum[LOADER]));
}

static void fill_classes(struct jr_query *query)
{
    jr_collect(&(struct jr_collector){{.event = count_class}, .query = query}, add_class);
}

const struct jr_report jr_classes_report = {
    .name = "classes",
    .headings = {{"class", JR_ROLE_KEY},
                 {"thread", JR_ROLE_KEY},
                 {"load_ns", JR_ROLE_HEADLINE},
                 {"init_ns", JR_ROLE_HEADLINE},
                 {"outcome", JR_ROLE_KEY},
                 {"jvm", JR_ROLE_JVM},
                 {"thread_id", JR_ROLE_DETAIL},
                 {"loader", JR_ROLE_DETAIL}},
    .order = {{"init_ns", JR_DESCENDING}, {"load_ns", JR_DESCENDING}},
    .group = "classes",
    .nothing = "No class was loaded or initialised.",
    .fill = fill_classes,
};
