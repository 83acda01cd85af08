/* A directory's names file, and the ids that it defines. */
#include "model/bounds.h"
#include "trace/raw/directory.h"

#include <stdlib.h>

bool jr_directory_translate(const struct jr_raw_directory *directory,
                            const struct jr_catalogue *catalogue, struct jr_event *event)
{
    const struct jr_event_info *info = &jr_event_infos[event->kind];
    for (size_t i = 0; i < info->field_count; i++) {
        uint64_t *value = &event->field[i];
        if (*value == 0)
            continue;
        const enum jr_field_type type = jr_field_type_of(event, i);
        const jr_id_table *table = &directory->ids[jr_field_table(type)];
        if (type == JR_FIELD_JAVA_THREAD)
            *value = jr_map_get(&directory->java_ids, *value);
        else if (jr_field_table(type) != JR_TABLE_NONE)
            *value = *value < table->count ? table->items[*value] : UINT64_MAX - 1;
    }
    return jr_fields_are_valid(catalogue, event);
}

enum outcome {
    DEFINED,
    INVALID,
    NO_MEMORY
};

static enum outcome stored(bool is_stored)
{
    return is_stored ? DEFINED : NO_MEMORY;
}

static enum outcome add_id(jr_id_table *table, uint64_t own_id, uint32_t id)
{
    return own_id != table->count ? INVALID : stored(id != 0 && JR_PUSH(*table, id));
}

static enum outcome define_thread(struct jr_raw_directory *directory,
                                  struct jr_catalogue *catalogue, const struct jr_event *record)
{
    const uint64_t own_id = record->thread_def.id;
    if (own_id == 0 || own_id > directory->thread_ids.count ||
        record->thread_def.kind == JR_THREAD_SYSTEM)
        return INVALID;
    if (own_id == directory->thread_ids.count &&
        !(JR_PUSH(directory->thread_ids, (uint32_t)catalogue->threads.count) &&
          JR_PUSH(catalogue->threads, (struct jr_thread){.jvm = directory->jvm})))
        return NO_MEMORY;

    const uint32_t id = directory->thread_ids.items[own_id];
    struct jr_thread *thread = &catalogue->threads.items[id];
    thread->java_id = record->thread_def.java_id;
    thread->kind = (enum jr_thread_kind)record->thread_def.kind;
    free(thread->name);
    const bool is_named = record->text_length > 0 && record->text[0] != '\0';
    thread->name = is_named ? strndup(record->text, record->text_length) : NULL;
    return stored((!is_named || thread->name != NULL) &&
                  jr_map_set(&directory->java_ids, thread->java_id, id));
}

static enum outcome define_lock(struct jr_raw_directory *directory, struct jr_catalogue *catalogue,
                                const struct jr_event *record)
{
    const struct jr_lock lock = {
        .class_name = (uint32_t)record->lock.class_name,
        .jvm = directory->jvm,
        .number = (uint32_t)(record->lock.number != 0 ? record->lock.number : record->lock.id),
        .kind = (enum jr_lock_kind)record->lock.kind};
    const uint32_t id = (uint32_t)catalogue->locks.count;
    return add_id(&directory->lock_ids, record->lock.id, JR_PUSH(catalogue->locks, lock) ? id : 0);
}

static enum outcome define_late(struct jr_raw_directory *directory,
                                const struct jr_catalogue *catalogue, const struct jr_event *record)
{
    struct jr_reader reader = jr_reader_of(record->text, record->text_length);
    struct jr_event event = {.time = record->late.monotonic,
                             .thread = (uint32_t)record->late.thread};
    uint64_t delta = 0;
    if (event.thread == 0)
        event.thread = directory->thread_ids.items[JR_RAW_SYSTEM_THREAD];
    if (!jr_record_get(&reader, &event, &delta, &directory->names.unknown) ||
        !jr_directory_translate(directory, catalogue, &event))
        return INVALID;
    const bool is_event = jr_is_event(event.kind) || event.kind == JR_EVENT_END;
    directory->names.unknown.records += !is_event && event.kind != 0;
    return stored(!is_event || JR_PUSH(directory->late, event));
}

static enum outcome define(struct jr_raw_directory *directory, struct jr_catalogue *catalogue,
                           const struct jr_event *record)
{
    switch (record->kind) {
    case JR_EVENT_NAME:
        return add_id(&directory->name_ids, record->name.id,
                      jr_catalogue_add_name(catalogue, record->text, record->text_length));
    case JR_EVENT_METHOD:
        return add_id(&directory->method_ids, record->method.id,
                      jr_catalogue_add_method(catalogue, jr_method_of(record)));
    case JR_EVENT_THREAD:
        return define_thread(directory, catalogue, record);
    case JR_EVENT_LOCK:
        return define_lock(directory, catalogue, record);
    case JR_EVENT_JVM:
        jr_jvm_describe(&catalogue->jvms.items[directory->jvm], record);
        return DEFINED;
    case JR_EVENT_CLOCK:
        return stored(jr_clock_add(&directory->clock, record->clock.ticks, record->clock.monotonic,
                                   record->clock.wall));
    case JR_EVENT_REMARK:
        return stored(jr_catalogue_add_remark(catalogue, directory->jvm, record));
    case JR_EVENT_COUNTER:
        return record->counter.method == 0
                   ? INVALID
                   : stored(jr_map_set(&directory->counters, record->counter.id,
                                       record->counter.method));
    case JR_EVENT_LATE:
        return define_late(directory, catalogue, record);
    default:
        break;
    }
    const enum jr_table_kind table = jr_event_infos[record->kind].table;
    if (table != JR_TABLE_NONE)
        return add_id(&directory->ids[table], record->field[0],
                      jr_catalogue_add_row(catalogue, record));
    directory->names.unknown.records += record->kind != 0;
    return DEFINED;
}

/* Ids are given in order, so nothing after a bad record can be trusted. */
static bool define_block(struct jr_raw_directory *directory, size_t block,
                         struct jr_catalogue *catalogue, struct jr_error *error)
{
    struct jr_raw_file *file = &directory->names;
    struct jr_reader reader = jr_block_reader(file, block);
    while (reader.at < reader.end && *reader.at != 0) {
        const size_t offset = (size_t)(reader.at - file->bytes);
        struct jr_event record;
        uint64_t delta = 0;
        const enum outcome outcome = jr_record_get(&reader, &record, &delta, &file->unknown) &&
                                             jr_directory_translate(directory, catalogue, &record)
                                         ? define(directory, catalogue, &record)
                                         : INVALID;
        if (outcome == NO_MEMORY)
            return jr_fail_memory(error);
        if (outcome == INVALID)
            jr_raw_file_mark_damaged(file, JR_ERROR_DAMAGED, offset);
        if (outcome == INVALID || !jr_check_table_sizes(catalogue, file->path, error))
            return false;
    }
    jr_raw_file_unmap_pages(file);
    return true;
}

bool jr_directory_define(struct jr_raw_directory *directory, struct jr_catalogue *catalogue,
                         struct jr_error *error)
{
    size_t block = 0;
    while (block < directory->names.blocks.count &&
           define_block(directory, block, catalogue, error))
        block++;
    if (directory->clock.count == 0 && !jr_raw_file_report(&directory->names, error))
        jr_fail(error, JR_ERROR_EMPTY,
                "%s: empty: its JVM never began to record; remove the directory",
                directory->names.path);
    return !jr_failed(error);
}
