#include "trace/import/id_map.h"

#include <stdlib.h>
#include <string.h>

struct id_copier {
    struct jr_id_map *map;
    const struct jr_catalogue *file;
    const bool *is_wanted;
    struct jr_catalogue *trace;
};

static uint32_t name_of(const struct id_copier *copier, uint32_t id)
{
    return jr_id_map_get(copier->map, JR_TABLE_NAME, id);
}

static uint32_t thread_of(const struct id_copier *copier, uint32_t id)
{
    return jr_id_map_get(copier->map, JR_TABLE_THREAD, id);
}

/* False for a new id of zero, which means that memory ran out. */
static bool set(const struct id_copier *copier, enum jr_table_kind table, size_t id,
                uint32_t new_id)
{
    copier->map->tables[table].items[id] = new_id;
    return new_id != 0;
}

/* A file that was cut keeps blanks in place of the names that it does not use. */
static bool copy_names(const struct id_copier *copier)
{
    for (size_t id = 1; id < copier->file->names.count; id++) {
        const char *name = jr_name(copier->file, id);
        if (*name != '\0' && !set(copier, JR_TABLE_NAME, id,
                                  jr_catalogue_add_name(copier->trace, name, strlen(name))))
            return false;
    }
    return true;
}

static bool copy_methods(const struct id_copier *copier)
{
    for (size_t id = 1; id < copier->file->methods.count; id++) {
        const struct jr_method *method = &copier->file->methods.items[id];
        const struct jr_method copy = {.class_name = name_of(copier, method->class_name),
                                       .name = name_of(copier, method->name),
                                       .descriptor = name_of(copier, method->descriptor),
                                       .overloaded = method->overloaded};
        if (!set(copier, JR_TABLE_METHOD, id, jr_catalogue_add_method(copier->trace, copy)))
            return false;
    }
    return true;
}

static bool copy_jvm(const struct id_copier *copier, uint32_t id)
{
    struct jr_jvm jvm = copier->file->jvms.items[id];
    jvm.host = name_of(copier, jvm.host);
    jvm.boot = name_of(copier, jvm.boot);
    jvm.main_class = name_of(copier, jvm.main_class);
    jvm.version = name_of(copier, jvm.version);
    jvm.groups = name_of(copier, jvm.groups);
    /* Messages are paired afresh, since their other ends may be in another input. */
    jvm.unmatched_messages = 0;
    copier->map->jvms.items[id] = jr_catalogue_add_jvm(copier->trace, jvm);
    return copier->map->jvms.items[id] != 0;
}

/* A JVM is copied along with its system thread, which comes ahead of its other threads. */
static bool copy_jvms_and_threads(const struct id_copier *copier)
{
    const uint32_t *jvms = copier->map->jvms.items;
    for (size_t id = 1; id < copier->file->threads.count; id++) {
        struct jr_thread thread = copier->file->threads.items[id];
        const bool is_system = thread.kind == JR_THREAD_SYSTEM;
        if (is_system && copier->is_wanted[thread.jvm] && jvms[thread.jvm] == 0 &&
            !copy_jvm(copier, thread.jvm))
            return false;
        thread.jvm = jvms[thread.jvm];
        if (thread.jvm != 0 && !set(copier, JR_TABLE_THREAD, id,
                                    is_system ? copier->trace->jvms.items[thread.jvm].system_thread
                                              : jr_catalogue_add_thread(copier->trace, thread)))
            return false;
    }
    return true;
}

static bool copy_locks(const struct id_copier *copier)
{
    for (size_t id = 1; id < copier->file->locks.count; id++) {
        struct jr_lock lock = copier->file->locks.items[id];
        lock.class_name = name_of(copier, lock.class_name);
        lock.jvm = copier->map->jvms.items[lock.jvm];
        if (lock.jvm != 0 &&
            !set(copier, JR_TABLE_LOCK, id, jr_catalogue_add_lock(copier->trace, lock)))
            return false;
    }
    return true;
}

/* A row points only to earlier rows and tables, so their ids are known by then. */
static bool copy_plain_table(const struct id_copier *copier, enum jr_table_kind table)
{
    for (uint32_t id = 1; id < jr_catalogue_rows(copier->file, table); id++) {
        struct jr_event row = jr_catalogue_row(copier->file, table, id);
        jr_id_map_event(copier->map, &row);
        if (!set(copier, table, id, jr_catalogue_add_row(copier->trace, &row)))
            return false;
    }
    return true;
}

static bool copy_plain_tables(const struct id_copier *copier)
{
#define COPY_TABLE(KIND, name, limit) copy_plain_table(copier, JR_TABLE_##KIND) &&
    return JR_PLAIN_TABLES(COPY_TABLE) true;
#undef COPY_TABLE
}

static bool copy_remarks(const struct id_copier *copier)
{
    for (size_t i = 0; i < copier->file->remarks.count; i++) {
        struct jr_remark remark = copier->file->remarks.items[i];
        remark.jvm = copier->map->jvms.items[remark.jvm];
        remark.method = jr_id_map_get(copier->map, JR_TABLE_METHOD, remark.method);
        remark.text = name_of(copier, remark.text);
        if (remark.jvm != 0 && !JR_PUSH(copier->trace->remarks, remark))
            return false;
    }
    return true;
}

static bool copy_deadlocks(const struct id_copier *copier)
{
    struct jr_catalogue *trace = copier->trace;
    const size_t known = trace->deadlocks.count;
    uint32_t cycle = known == 0 ? 0 : trace->deadlocks.items[known - 1].cycle;
    for (size_t i = 0; i < copier->file->deadlocks.count; i++) {
        const struct jr_deadlock *edge = &copier->file->deadlocks.items[i];
        if (thread_of(copier, edge->thread) == 0)
            continue;
        cycle += i == 0 || edge->cycle != edge[-1].cycle;
        if (!JR_PUSH(trace->deadlocks,
                     (struct jr_deadlock){cycle, thread_of(copier, edge->thread),
                                          jr_id_map_get(copier->map, JR_TABLE_LOCK, edge->lock),
                                          thread_of(copier, edge->holder), edge->since}))
            return false;
    }
    return true;
}

bool jr_id_map_build(struct jr_id_map *map, const struct jr_catalogue *file, const bool *is_wanted,
                     struct jr_catalogue *trace)
{
    const struct id_copier copier = {map, file, is_wanted, trace};
    for (enum jr_table_kind table = JR_TABLE_NONE; table < JR_TABLE_COUNT; table++)
        if (!JR_EXTEND(map->tables[table], jr_catalogue_rows(file, table)))
            return false;
    return JR_EXTEND(map->jvms, file->jvms.count) && copy_names(&copier) && copy_methods(&copier) &&
           copy_jvms_and_threads(&copier) && copy_locks(&copier) && copy_plain_tables(&copier) &&
           copy_remarks(&copier) && copy_deadlocks(&copier);
}

void jr_id_map_event(const struct jr_id_map *map, struct jr_event *event)
{
    const struct jr_event_info *info = &jr_event_infos[event->kind];
    for (size_t i = 0; i < info->field_count; i++) {
        const enum jr_table_kind table = jr_field_table(info->fields[i].type);
        if (table != JR_TABLE_NONE)
            event->field[i] = jr_id_map_get(map, table, event->field[i]);
    }
    event->thread = jr_id_map_get(map, JR_TABLE_THREAD, event->thread);
}

void jr_id_map_free(struct jr_id_map *map)
{
    for (size_t table = 0; table < JR_TABLE_COUNT; table++)
        free(map->tables[table].items);
    free(map->jvms.items);
}
