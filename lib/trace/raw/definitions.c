/* A directory's names file, and the ids that it defines. */
#include "format/limits.h"
#include "model/bounds.h"
#include "trace/raw/directory.h"

#include <stdlib.h>

/* Methods stay in an array, for the speed of calls. */
static bool is_in_map(const struct jr_raw_directory *directory, enum jr_table_kind table)
{
    return directory->is_sparse && table != JR_TABLE_METHOD;
}

/* The catalogue's id for one of the directory's own; zero if that is not defined. */
static uint32_t find_id(const struct jr_raw_directory *directory, enum jr_table_kind table,
                        uint64_t own_id)
{
    if (own_id == 0 || own_id > UINT32_MAX)
        return 0;
    if (is_in_map(directory, table))
        return (uint32_t)jr_map_get(&directory->sparse_ids, jr_map_pair(table, (uint32_t)own_id));
    return own_id < directory->ids[table].count ? directory->ids[table].items[own_id] : 0;
}

bool jr_directory_translate(const struct jr_raw_directory *directory,
                            const struct jr_catalogue *catalogue, struct jr_event *event)
{
    const struct jr_event_info *info = &jr_event_infos[event->kind];
    for (size_t i = 0; i < info->field_count; i++) {
        uint64_t *value = &event->field[i];
        if (*value == 0)
            continue;
        const enum jr_field_type type = jr_field_type_of(event, i);
        const enum jr_table_kind table = jr_field_table(type);
        if (type == JR_FIELD_JAVA_THREAD) {
            *value = jr_map_get(&directory->java_ids, *value);
        } else if (table != JR_TABLE_NONE) {
            *value = find_id(directory, table, *value);
            /* An event may outlast what it names, such as the lock of a wait that began long ago.
             */
            if (*value == 0 && (!directory->is_sparse || event->kind == JR_EVENT_SWITCH))
                return false;
        } else if (type != JR_FIELD_NUMBER && !jr_field_is_valid(catalogue, type, *value)) {
            return false;
        }
    }
    return true;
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

static enum outcome add_id(struct jr_raw_directory *directory, const struct jr_event *record,
                           uint32_t id)
{
    const enum jr_table_kind kind = jr_event_infos[record->kind].table;
    jr_id_table *table = &directory->ids[kind];
    const uint64_t own_id = record->field[0];
    if (!directory->is_sparse)
        return own_id != table->count ? INVALID : stored(id != 0 && JR_PUSH(*table, id));
    if (own_id == 0 || own_id > (is_in_map(directory, kind) ? UINT32_MAX : table->count - 1))
        return INVALID;
    if (is_in_map(directory, kind))
        return stored(id != 0 &&
                      jr_map_set(&directory->sparse_ids, jr_map_pair(kind, (uint32_t)own_id), id));
    table->items[own_id] = id;
    return stored(id != 0);
}

static enum outcome define_thread(struct jr_raw_directory *directory,
                                  struct jr_catalogue *catalogue, const struct jr_event *record)
{
    if (record->thread_def.kind == JR_THREAD_SYSTEM)
        return INVALID;
    uint32_t id = find_id(directory, JR_TABLE_THREAD, record->thread_def.id);
    if (id == 0) {
        id = (uint32_t)catalogue->threads.count;
        const enum outcome outcome = add_id(directory, record, id);
        if (outcome != DEFINED)
            return outcome;
        if (!JR_PUSH(catalogue->threads, (struct jr_thread){.jvm = directory->jvm}))
            return NO_MEMORY;
    }

    struct jr_thread *thread = &catalogue->threads.items[id];
    thread->java_id = record->thread_def.java_id;
    thread->kind = (enum jr_thread_kind)record->thread_def.kind;
    thread->role = (enum jr_thread_role)record->thread_def.role;
    free(thread->name);
    const bool is_named = record->text_length > 0 && record->text[0] != '\0';
    thread->name = is_named ? strndup(record->text, record->text_length) : NULL;
    return stored((!is_named || thread->name != NULL) &&
                  jr_map_set(&directory->java_ids, thread->java_id, id));
}

static enum outcome define_lock(struct jr_raw_directory *directory, struct jr_catalogue *catalogue,
                                const struct jr_event *record)
{
    /* It was dropped and came back, and the collection that dropped it did not finish. */
    if (directory->is_sparse && find_id(directory, JR_TABLE_LOCK, record->lock.id) != 0)
        return DEFINED;
    const struct jr_lock lock = {
        .class_name = (uint32_t)record->lock.class_name,
        .jvm = directory->jvm,
        .number = (uint32_t)(record->lock.number != 0 ? record->lock.number : record->lock.id),
        .kind = (enum jr_lock_kind)record->lock.kind};
    const uint32_t id = (uint32_t)catalogue->locks.count;
    return add_id(directory, record, JR_PUSH(catalogue->locks, lock) ? id : 0);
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
    const bool is_event =
        jr_event_infos[event.kind].record_class == JR_CLASS_EVENT || event.kind == JR_EVENT_END;
    directory->names.unknown.records += !is_event && event.kind != 0;
    return stored(!is_event || JR_PUSH(directory->late, event));
}

static enum outcome define(struct jr_raw_directory *directory, struct jr_catalogue *catalogue,
                           const struct jr_event *record)
{
    switch (record->kind) {
    case JR_EVENT_NAME:
        return add_id(directory, record,
                      jr_catalogue_add_name(catalogue, record->text, record->text_length));
    case JR_EVENT_METHOD:
        return add_id(directory, record, jr_catalogue_add_method(catalogue, jr_method_of(record)));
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
        return add_id(directory, record, jr_catalogue_add_row(catalogue, record));
    directory->names.unknown.records += record->kind != 0;
    return DEFINED;
}

/* Takes the reader's next record. False if it is bad, or on an error. */
static bool define_next(struct jr_raw_directory *directory, struct jr_reader *reader,
                        struct jr_catalogue *catalogue, struct jr_error *error)
{
    struct jr_raw_file *file = &directory->names;
    const size_t offset = (size_t)(reader->at - file->bytes);
    struct jr_event record;
    uint64_t serial = 0;
    const enum outcome outcome = jr_record_get(reader, &record, &serial, &file->unknown) &&
                                         jr_directory_translate(directory, catalogue, &record)
                                     ? define(directory, catalogue, &record)
                                     : INVALID;
    if (outcome == NO_MEMORY)
        return jr_fail_memory(error);
    if (outcome == INVALID)
        jr_raw_file_mark_damaged(file, JR_ERROR_DAMAGED, offset);
    return outcome == DEFINED && jr_check_table_sizes(catalogue, file->path, error);
}

/* Ids are given in order, so nothing after a bad record can be trusted. */
static void define_in_file_order(struct jr_raw_directory *directory, struct jr_catalogue *catalogue,
                                 struct jr_error *error)
{
    for (size_t block = 0; block < directory->names.blocks.count; block++) {
        struct jr_reader reader = jr_block_reader(&directory->names, block);
        while (reader.at < reader.end && *reader.at != 0)
            if (!define_next(directory, &reader, catalogue, error))
                return;
        jr_raw_file_unmap_pages(&directory->names);
    }
}

struct listed_record {
    uint64_t serial;
    size_t rank; /* in the file */
    const uint8_t *at;
};

typedef JR_ARRAY(struct listed_record) listed_records;

static int compare_records(const void *a, const void *b)
{
    const struct listed_record *first = a;
    const struct listed_record *second = b;
    const int order = jr_compare(first->serial, second->serial);
    return order != 0 ? order : jr_compare(first->rank, second->rank);
}

/* Also makes room for the methods' ids. Only the pages that hold one are ever touched. */
static bool list_records(struct jr_raw_directory *directory, listed_records *records)
{
    struct jr_raw_file *file = &directory->names;
    size_t methods = 1;
    for (size_t block = 0; block < file->blocks.count; block++) {
        struct jr_reader reader = jr_block_reader(file, block);
        while (reader.at < reader.end && *reader.at != 0) {
            struct listed_record listed = {.rank = records->count, .at = reader.at};
            struct jr_event record;
            if (!jr_record_get(&reader, &record, &listed.serial, &(struct jr_unknown){0})) {
                jr_raw_file_mark_damaged(file, JR_ERROR_DAMAGED, (size_t)(listed.at - file->bytes));
                break;
            }
            if (!JR_PUSH(*records, listed))
                return false;
            if (record.kind == JR_EVENT_METHOD && record.method.id < JR_MAX_METHODS)
                methods = JR_MAX(methods, record.method.id + 1);
        }
    }
    free(directory->method_ids.items);
    directory->method_ids = (jr_id_table){calloc(methods, sizeof(uint32_t)), methods, methods};
    return directory->method_ids.items != NULL;
}

/* A ring writes records again, in any order. Of those with one serial number, the last holds. */
static void define_in_serial_order(struct jr_raw_directory *directory,
                                   struct jr_catalogue *catalogue, struct jr_error *error)
{
    const struct jr_raw_file *file = &directory->names;
    listed_records records = {0};
    if (!list_records(directory, &records))
        jr_fail_memory(error);
    else if (records.count > 0)
        qsort(records.items, records.count, sizeof *records.items, compare_records);
    for (size_t i = 0; i < records.count && !jr_failed(error); i++) {
        const struct listed_record *listed = &records.items[i];
        struct jr_reader reader =
            jr_reader_of(listed->at, (size_t)(file->bytes + file->size - listed->at));
        if (listed->serial == 0 || i + 1 == records.count || listed[1].serial != listed->serial)
            (void)define_next(directory, &reader, catalogue, error);
    }
    free(records.items);
    jr_raw_file_unmap_pages(file);
}

bool jr_directory_define(struct jr_raw_directory *directory, struct jr_catalogue *catalogue,
                         struct jr_error *error)
{
    if (directory->is_sparse)
        define_in_serial_order(directory, catalogue, error);
    else
        define_in_file_order(directory, catalogue, error);
    if (directory->clock.count == 0 && !jr_raw_file_report(&directory->names, error))
        jr_fail(error, JR_ERROR_EMPTY,
                "%s: empty: its JVM never began to record; remove the directory",
                directory->names.path);
    return !jr_failed(error);
}
