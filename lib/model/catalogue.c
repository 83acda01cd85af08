#include "model/catalogue.h"

#include "base/hash.h"
#include "base/strings.h"
#include "format/limits.h"
#include "model/old_remarks.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *jr_thread_label(const struct jr_thread *thread, struct jr_short_text *spare)
{
    if (thread->name != NULL)
        return thread->name;
    (void)snprintf(spare->text, sizeof spare->text, "%s-%" PRIu64,
                   thread->kind == JR_THREAD_VIRTUAL ? "virtual" : "thread", thread->java_id);
    return spare->text;
}

char *jr_lock_label(const struct jr_catalogue *catalogue, uint64_t lock)
{
    const struct jr_lock *entry = &catalogue->locks.items[lock];
    return jr_sprintf("%s@%" PRIu32, jr_name(catalogue, entry->class_name), entry->number);
}

const char *jr_jvm_shortfall(const struct jr_jvm *jvm)
{
    if (jvm->flaws & JR_FLAW_DAMAGED)
        return "part of it was damaged";
    if (jvm->ending == (enum jr_ending)JR_UNKNOWN_VALUE)
        return "it ended in a way that this release does not know";
    switch (jvm->ending) {
    case JR_ENDING_KILLED:
        return "the JVM was killed or crashed";
    case JR_ENDING_MAX_SIZE:
        return "it ended at --max-size";
    case JR_ENDING_WRITE_FAILED:
        return "the agent could write no more";
    case JR_ENDING_SNAPSHOT:
        return "it is a snapshot of a longer recording";
    case JR_ENDING_RUNNING:
        return "the JVM was still recording";
    default:
        break;
    }
    if (jvm->flaws & JR_FLAW_WRAPPED)
        return "its ring kept only the latest events";
    return jvm->lost_events > 0 ? "some events were lost" : NULL;
}

bool jr_jvm_is_complete(const struct jr_jvm *jvm)
{
    return jr_jvm_shortfall(jvm) == NULL;
}

bool jr_catalogue_init(struct jr_catalogue *catalogue)
{
    *catalogue = (struct jr_catalogue){0};
#define ADD_BLANK_ROW(KIND, name, limit) JR_EXTEND(catalogue->name##s, 1) &&
    return JR_TABLES(ADD_BLANK_ROW) JR_EXTEND(catalogue->jvms, 1) &&
           (catalogue->names.items[0] = strdup("")) != NULL;
}

uint32_t jr_catalogue_add_name(struct jr_catalogue *catalogue, const char *text, size_t length)
{
    char *name = strndup(length > 0 ? text : "", length);
    if (name == NULL)
        return 0;
    uint64_t key = jr_hash_text(name, 0);
    uint64_t id = 0;
    JR_MAP_SEARCH(&catalogue->name_ids, key, id, strcmp(jr_name(catalogue, id), name) == 0);
    if (id != 0 || !JR_PUSH(catalogue->names, name)) {
        free(name);
        return (uint32_t)id;
    }
    id = catalogue->names.count - 1;
    return jr_map_set(&catalogue->name_ids, key, id) ? (uint32_t)id : 0;
}

/* Overloads follow one another under one key, so the search notices them as it passes. */
static bool is_same_method(struct jr_method *known, struct jr_method *method)
{
    if (known->class_name != method->class_name || known->name != method->name)
        return false;
    if (known->descriptor != method->descriptor)
        known->overloaded = method->overloaded = true;
    return known->descriptor == method->descriptor;
}

uint32_t jr_catalogue_add_method(struct jr_catalogue *catalogue, struct jr_method method)
{
    uint64_t key = jr_digest(method.class_name, method.name);
    uint64_t id = 0;
    JR_MAP_SEARCH(&catalogue->method_ids, key, id,
                  is_same_method(&catalogue->methods.items[id], &method));
    if (id == 0 && JR_PUSH(catalogue->methods, method) &&
        jr_map_set(&catalogue->method_ids, key, catalogue->methods.count - 1))
        id = catalogue->methods.count - 1;
    return (uint32_t)id;
}

struct jr_event jr_catalogue_row(const struct jr_catalogue *catalogue, enum jr_table_kind table,
                                 uint32_t id)
{
    struct jr_event definition = {.field = {id}};
    uint32_t row[JR_MAX_FIELDS - 1] = {0};
#define COPY_ROW(KIND, name, limit)                                           \
    if (table == JR_TABLE_##KIND) {                                           \
        definition.kind = JR_EVENT_##KIND;                                    \
        memcpy(row, &catalogue->name##s.items[id], sizeof(struct jr_##name)); \
    }
    JR_PLAIN_TABLES(COPY_ROW)
    for (size_t i = 0; i < JR_COUNT(row); i++)
        definition.field[i + 1] = row[i];
    return definition;
}

bool jr_catalogue_append_row(struct jr_catalogue *catalogue, const struct jr_event *definition)
{
    uint32_t row[JR_MAX_FIELDS - 1];
    for (size_t i = 0; i < JR_COUNT(row); i++)
        row[i] = (uint32_t)definition->field[i + 1];
#define APPEND_ROW(KIND, name, limit)                                                  \
    if (definition->kind == JR_EVENT_##KIND) {                                         \
        struct jr_##name typed;                                                        \
        _Static_assert(2 * sizeof typed + sizeof(uint64_t) == sizeof definition->name, \
                       "a row has 32 bits for each field after the id");               \
        memcpy(&typed, row, sizeof typed);                                             \
        return JR_PUSH(catalogue->name##s, typed);                                     \
    }
    JR_PLAIN_TABLES(APPEND_ROW)
    return false;
}

static bool has_row(const struct jr_catalogue *catalogue, uint32_t id,
                    const struct jr_event *definition)
{
    const struct jr_event_info *info = &jr_event_infos[definition->kind];
    const struct jr_event known = jr_catalogue_row(catalogue, info->table, id);
    for (size_t i = 1; i < info->field_count; i++)
        if (known.field[i] != (uint32_t)definition->field[i])
            return false;
    return true;
}

uint32_t jr_catalogue_add_row(struct jr_catalogue *catalogue, const struct jr_event *definition)
{
    const struct jr_event_info *info = &jr_event_infos[definition->kind];
    struct jr_map *ids = &catalogue->row_ids[info->table];
    uint64_t key = 0;
    for (size_t i = 1; i < info->field_count; i++)
        key = jr_digest(key, (uint32_t)definition->field[i]);
    uint64_t id = 0;
    JR_MAP_SEARCH(ids, key, id, has_row(catalogue, (uint32_t)id, definition));
    if (id != 0)
        return (uint32_t)id;
    id = jr_catalogue_rows(catalogue, info->table);
    return jr_catalogue_append_row(catalogue, definition) && jr_map_set(ids, key, id) ? (uint32_t)id
                                                                                      : 0;
}

uint32_t jr_catalogue_add_jvm(struct jr_catalogue *catalogue, struct jr_jvm jvm)
{
    const uint32_t id = (uint32_t)catalogue->jvms.count;
    jvm.system_thread =
        jr_catalogue_add_thread(catalogue, (struct jr_thread){.jvm = id, .kind = JR_THREAD_SYSTEM});
    return jvm.system_thread != 0 && JR_PUSH(catalogue->jvms, jvm) ? id : 0;
}

uint32_t jr_catalogue_add_thread(struct jr_catalogue *catalogue, struct jr_thread thread)
{
    const bool is_named = thread.name != NULL && *thread.name != '\0';
    thread.name = is_named ? strdup(thread.name) : NULL;
    if ((!is_named || thread.name != NULL) && JR_PUSH(catalogue->threads, thread))
        return (uint32_t)catalogue->threads.count - 1;
    free(thread.name);
    return 0;
}

uint32_t jr_catalogue_add_lock(struct jr_catalogue *catalogue, struct jr_lock lock)
{
    return JR_PUSH(catalogue->locks, lock) ? (uint32_t)catalogue->locks.count - 1 : 0;
}

bool jr_catalogue_add_remark(struct jr_catalogue *catalogue, uint32_t jvm,
                             const struct jr_event *definition)
{
    struct jr_remark remark = {
        (enum jr_remark_kind)definition->remark.kind,
        jvm,
        (uint32_t)definition->remark.method,
        jr_catalogue_add_name(catalogue, definition->text, definition->text_length),
        definition->remark.count,
        (enum jr_group_id)definition->remark.group,
        (enum jr_extent)definition->remark.extent};
    if (remark.kind == JR_REMARK_UNAVAILABLE && remark.extent == JR_EXTENT_UNSTATED)
        jr_classify_old_remark(jr_name(catalogue, remark.text), &remark.group, &remark.extent);
    return remark.text != 0 && JR_PUSH(catalogue->remarks, remark);
}

struct jr_method jr_method_of(const struct jr_event *definition)
{
    return (struct jr_method){.class_name = (uint32_t)definition->method.class_name,
                              .name = (uint32_t)definition->method.name,
                              .descriptor = (uint32_t)definition->method.descriptor,
                              .overloaded = definition->method.overloaded != 0};
}

void jr_jvm_describe(struct jr_jvm *jvm, const struct jr_event *definition)
{
    jvm->pid = definition->jvm.pid;
    jvm->host = (uint32_t)definition->jvm.host;
    jvm->boot = (uint32_t)definition->jvm.boot;
    jvm->main_class = (uint32_t)definition->jvm.main_class;
    jvm->version = (uint32_t)definition->jvm.version;
    jvm->groups = (uint32_t)definition->jvm.groups;
    jvm->min_duration = JR_MIN(definition->jvm.min_duration, JR_MAX_TIME);
}

static bool label_methods(struct jr_catalogue *catalogue)
{
    for (size_t id = 0; id < catalogue->methods.count; id++) {
        struct jr_method *method = &catalogue->methods.items[id];
        const char *class_name = jr_name(catalogue, method->class_name);
        method->label = jr_sprintf("%s%s%s", class_name, *class_name != '\0' ? "." : "",
                                   jr_name(catalogue, method->name));
        if (method->label == NULL)
            return false;
    }
    return true;
}

static bool label_jvm(const struct jr_catalogue *catalogue, struct jr_jvm *jvm, struct jr_map *uses)
{
    const char *main_class = jr_name(catalogue, jvm->main_class);
    char *plain = jr_sprintf("%s %" PRIu64 "@%s", *main_class != '\0' ? main_class : "JVM",
                             jvm->pid, jr_name(catalogue, jvm->host));
    if (plain == NULL)
        return false;
    const uint64_t key = jr_hash_text(plain, 0);
    const uint64_t use = jr_map_get(uses, key) + 1;
    jvm->label = use > 1 ? jr_sprintf("%s (%" PRIu64 ")", plain, use) : strdup(plain);
    free(plain);
    return jvm->label != NULL && jr_map_set(uses, key, use);
}

/* A JVM that was killed at once lists no group. It is then not blamed for lacking any. */
static jr_group_set groups_listed(const char *list)
{
    jr_group_set groups = *list != '\0' ? JR_IN(ALWAYS) : ~JR_IN(CPU);
    const char *name = NULL;
    for (uint32_t group = 0; (name = jr_value_name(JR_FIELD_GROUP, group)) != NULL; group++)
        groups |= (uint32_t)jr_has_word(list, name) << group;
    return groups;
}

static void apply_remark(struct jr_catalogue *catalogue, const struct jr_remark *remark)
{
    if (remark->kind == JR_REMARK_THROTTLED)
        catalogue->methods.items[remark->method].throttled = true;
    if (remark->kind == JR_REMARK_UNAVAILABLE && remark->extent == JR_EXTENT_WHOLE)
        catalogue->jvms.items[remark->jvm].unavailable |= jr_group_bit(remark->group);
}

static uint64_t find_origin(const struct jr_catalogue *catalogue)
{
    const uint64_t year_2001 = 1000000000 * JR_SECOND;
    for (size_t id = 1; id < catalogue->jvms.count; id++) {
        const struct jr_jvm *jvm = &catalogue->jvms.items[id];
        const uint64_t origin = jvm->wall + (uint64_t)jvm->clock_shift - jvm->start;
        if ((jvm->flaws & JR_FLAW_LEFT_OUT) == 0)
            return origin >= year_2001 && origin < 4 * year_2001 ? origin : 0;
    }
    return 0;
}

bool jr_catalogue_finish(struct jr_catalogue *catalogue)
{
    for (size_t id = 1; id < catalogue->threads.count; id++)
        catalogue->calls += catalogue->threads.items[id].calls;
    for (size_t i = 0; i < catalogue->remarks.count; i++)
        apply_remark(catalogue, &catalogue->remarks.items[i]);
    for (size_t id = 1; id < catalogue->jvms.count; id++)
        catalogue->jvms.items[id].recorded =
            groups_listed(jr_name(catalogue, catalogue->jvms.items[id].groups));
    catalogue->origin = find_origin(catalogue);

    struct jr_map uses = {0};
    bool labelled =
        label_methods(catalogue) && (catalogue->jvms.items[0].label = strdup("")) != NULL;
    for (size_t id = 1; labelled && id < catalogue->jvms.count; id++)
        labelled = label_jvm(catalogue, &catalogue->jvms.items[id], &uses);
    jr_map_free(&uses);
    return labelled;
}

void jr_catalogue_free(struct jr_catalogue *catalogue)
{
    for (size_t id = 0; id < catalogue->names.count; id++)
        free(catalogue->names.items[id]);
    for (size_t id = 0; id < catalogue->methods.count; id++)
        free(catalogue->methods.items[id].label);
    for (size_t id = 0; id < catalogue->threads.count; id++)
        free(catalogue->threads.items[id].name);
    for (size_t id = 0; id < catalogue->jvms.count; id++)
        free(catalogue->jvms.items[id].label);
#define FREE_TABLE(KIND, name, limit) free(catalogue->name##s.items);
    JR_TABLES(FREE_TABLE)
    free(catalogue->jvms.items);
    free(catalogue->remarks.items);
    free(catalogue->deadlocks.items);
    jr_map_free(&catalogue->name_ids);
    jr_map_free(&catalogue->method_ids);
    for (size_t table = 0; table < JR_TABLE_COUNT; table++)
        jr_map_free(&catalogue->row_ids[table]);
}
