#include "format/limits.h"
#include "format/record.h"
#include "model/bounds.h"
#include "trace/merged/decode.h"

#include <stdlib.h>
#include <string.h>

static bool is_jvm(const struct jr_catalogue *catalogue, uint64_t id)
{
    return id != 0 && id < catalogue->jvms.count;
}

static bool add_name(struct jr_catalogue *catalogue, const struct jr_event *record)
{
    char *name = strndup(record->text, record->text_length);
    if (name != NULL && JR_PUSH(catalogue->names, name))
        return true;
    free(name);
    return false;
}

static bool add_thread(struct jr_catalogue *catalogue, const struct jr_event *record)
{
    const struct jr_thread thread = {.java_id = record->thread_def.java_id,
                                     .start = record->thread_def.start,
                                     .end = record->thread_def.end,
                                     .calls = record->thread_def.calls,
                                     .jvm = (uint32_t)record->thread_def.jvm,
                                     .kind = (enum jr_thread_kind)record->thread_def.kind,
                                     .role = (enum jr_thread_role)record->thread_def.role,
                                     .gaps = (uint32_t)record->thread_def.gaps};
    if (thread.kind == JR_THREAD_SYSTEM)
        catalogue->jvms.items[thread.jvm].system_thread = (uint32_t)catalogue->threads.count;
    if (!JR_PUSH(catalogue->threads, thread))
        return false;
    char **name = &catalogue->threads.items[catalogue->threads.count - 1].name;
    return record->text_length == 0 || (*name = strndup(record->text, record->text_length)) != NULL;
}

static void set_span(struct jr_jvm *jvm, const struct jr_event *record)
{
    jvm->uid = record->jvm_span.uid;
    jvm->start = record->jvm_span.start;
    jvm->end = record->jvm_span.end;
    jvm->wall = record->jvm_span.wall;
    jvm->monotonic = record->jvm_span.monotonic;
    jvm->ending = (enum jr_ending)record->jvm_span.ending;
    jvm->flaws = (uint32_t)record->jvm_span.flaws;
    jvm->partial_head_ns = record->jvm_span.partial_head_ns;
    jvm->partial_tail_ns = record->jvm_span.partial_tail_ns;
}

static void set_totals(struct jr_jvm *jvm, const struct jr_event *record)
{
    jvm->lost_events = record->jvm_totals.lost_events;
    jvm->dropped_calls = record->jvm_totals.dropped_calls;
    jvm->inferred_exits = record->jvm_totals.inferred_exits;
    jvm->repairs = record->jvm_totals.repairs;
    jvm->unmatched_messages = record->jvm_totals.unmatched_messages;
    jvm->clock_shift = jr_unzigzag(record->jvm_totals.clock_shift);
    jvm->clock_uncertainty = record->jvm_totals.clock_uncertainty;
}

static bool is_in_place(const struct jr_catalogue *catalogue, const struct jr_event *record)
{
    const enum jr_table_kind table = jr_event_infos[record->kind].table;
    if (table != JR_TABLE_NONE && record->field[0] != jr_catalogue_rows(catalogue, table))
        return false;
    switch (record->kind) {
    case JR_EVENT_THREAD:
        return is_jvm(catalogue, record->thread_def.jvm) &&
               record->thread_def.start <= record->thread_def.end &&
               record->thread_def.end <= JR_MAX_TIME;
    case JR_EVENT_LOCK:
        return is_jvm(catalogue, record->lock.jvm);
    case JR_EVENT_REMARK:
        return is_jvm(catalogue, record->remark.jvm);
    case JR_EVENT_DEADLOCK: /* a thread waits for one lock */
        return catalogue->deadlocks.count < catalogue->threads.count;
    case JR_EVENT_JVM_SPAN:
        return is_jvm(catalogue, 1) && record->jvm_span.start <= record->jvm_span.end &&
               record->jvm_span.end <= JR_MAX_TIME;
    case JR_EVENT_JVM_TOTALS:
        return is_jvm(catalogue, 1);
    default:
        return true;
    }
}

/* False when out of memory. */
static bool add(struct jr_catalogue *catalogue, const struct jr_event *record)
{
    switch (record->kind) {
    case JR_EVENT_NAME:
        return add_name(catalogue, record);
    case JR_EVENT_METHOD:
        return JR_PUSH(catalogue->methods, jr_method_of(record));
    case JR_EVENT_THREAD:
        return add_thread(catalogue, record);
    case JR_EVENT_LOCK:
        return JR_PUSH(catalogue->locks,
                       (struct jr_lock){(uint32_t)record->lock.class_name,
                                        (uint32_t)record->lock.jvm, (uint32_t)record->lock.number,
                                        (enum jr_lock_kind)record->lock.kind, record->lock.waits,
                                        record->lock.wait_ns});
    case JR_EVENT_REMARK:
        return jr_catalogue_add_remark(catalogue, (uint32_t)record->remark.jvm, record);
    case JR_EVENT_DEADLOCK:
        return JR_PUSH(catalogue->deadlocks, (struct jr_deadlock){(uint32_t)record->deadlock.cycle,
                                                                  (uint32_t)record->deadlock.thread,
                                                                  (uint32_t)record->deadlock.lock,
                                                                  (uint32_t)record->deadlock.holder,
                                                                  record->deadlock.since});
    case JR_EVENT_JVM:
        if (!JR_EXTEND(catalogue->jvms, catalogue->jvms.count + 1))
            return false;
        jr_jvm_describe(&catalogue->jvms.items[catalogue->jvms.count - 1], record);
        return true;
    case JR_EVENT_JVM_SPAN:
        set_span(&catalogue->jvms.items[catalogue->jvms.count - 1], record);
        return true;
    case JR_EVENT_JVM_TOTALS:
        set_totals(&catalogue->jvms.items[catalogue->jvms.count - 1], record);
        return true;
    case JR_EVENT_UNKNOWN:
        jr_unknown_add(&catalogue->unknown,
                       (struct jr_unknown){record->unknown.records, record->unknown.fields,
                                           record->unknown.values});
        return true;
    default:
        if (jr_event_infos[record->kind].table != JR_TABLE_NONE)
            return jr_catalogue_append_row(catalogue, record);
        catalogue->unknown.records += record->kind != 0;
        return true;
    }
}

bool jr_decode_catalogue(struct jr_reader reader, struct jr_catalogue *catalogue, const char *path,
                         struct jr_error *error)
{
    while (reader.at < reader.end) {
        struct jr_event record;
        uint64_t delta = 0;
        if (!jr_record_get(&reader, &record, &delta, &catalogue->unknown) ||
            !jr_fields_are_valid(catalogue, &record) || !is_in_place(catalogue, &record))
            return false;
        if (!(add(catalogue, &record) || jr_fail_memory(error)) ||
            !jr_check_table_sizes(catalogue, path, error))
            return false;
    }
    return true;
}
