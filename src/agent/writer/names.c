#include "agent/writer/names.h"

#include "agent/writer/sweep.h"
#include "base/strings.h"
#include "format/limits.h"

#include <errno.h>
#include <stdlib.h>

#define ID_LIMIT(KIND, name, limit) [JR_TABLE_##KIND] = (limit),
static const uint32_t id_limits[JR_TABLE_COUNT] = {JR_TABLES(ID_LIMIT)};

static _Thread_local jr_holds *own_holds;

void jr_names_open(struct jr_names *names, struct jr_store *store)
{
    const uint64_t ring_size = store->modes.ring_size;
    *names = (struct jr_names){.store = store,
                               .ring_size = ring_size,
                               .generation = 1,
                               .mutex = PTHREAD_MUTEX_INITIALIZER,
                               .chain.holds_names = true};
    if (ring_size != 0)
        store->status->features |= JR_FEATURE_SPARSE_IDS;
}

void jr_names_close(struct jr_names *names)
{
    for (struct jr_definition *definition = names->newest, *older; definition != NULL;
         definition = older) {
        older = definition->older;
        jr_definition_free(definition);
    }
    jr_sharded_free(&names->by_content);
    jr_sharded_free(&names->by_id);
    jr_map_free(&names->skipped_methods);
    free(names->free_methods.items);
    free(names->backlog.items);
    jr_blocks_forget_names(&names->chain);
}

bool jr_names_resume(struct jr_names *names)
{
    pthread_mutex_lock(&names->mutex);
    const bool has_caught_up = jr_definitions_catch_up(names);
    if (has_caught_up)
        jr_store_resume(names->store);
    pthread_mutex_unlock(&names->mutex);
    return has_caught_up;
}

struct jr_event jr_with_text(struct jr_event record, const char *text)
{
    record.text = text;
    record.text_length = (uint32_t)jr_length_within(text, JR_MAX_TEXT);
    return record;
}

/* Only in a ring. */
static struct jr_definition *find(const struct jr_names *names, enum jr_table_kind table,
                                  uint64_t id)
{
    return (struct jr_definition *)jr_sharded_get(&names->by_id, jr_id_key(table, id));
}

/* Its id is about to be given to the calling thread. */
static void use(struct jr_names *names, enum jr_table_kind table, struct jr_definition *definition)
{
    static _Atomic uint32_t threads;
    static _Thread_local struct {
        uint32_t list, uses;
    } own;
    const bool is_interned = table == JR_TABLE_NAME || table == JR_TABLE_METHOD;
    /* For want of memory, it is held for ever. */
    if (own_holds != NULL && is_interned) {
        definition->holds++;
        (void)JR_PUSH(*own_holds, definition); /* NOLINT(bugprone-sizeof-expression): pointers */
    }
    if (names->ring_size == 0)
        return;
    if (own.list == 0)
        own.list = ++threads;
    definition->generation = names->generation;
    names->recent[own.list % JR_RECENT_LISTS][own.uses++ % JR_RECENT_IDS] =
        jr_id_key(table, definition->id);
}

static bool append(struct jr_names *names, const struct jr_event *record)
{
    if (jr_store_halted(names->store) || (names->ring_size == 0 && jr_content_key(record) == 0))
        return jr_definitions_write(names, record,
                                    names->ring_size != 0 ? ++names->last_serial : 0);
    struct jr_definition *definition = calloc(1, sizeof *definition);
    if (definition == NULL) {
        jr_store_fail(names->store, JR_ENDING_WRITE_FAILED, ENOMEM);
        return false;
    }
    /* A thread is held until it ends. Times count from the first clock reading. */
    definition->holds =
        record->kind == JR_EVENT_THREAD || (record->kind == JR_EVENT_CLOCK && !names->has_clock);
    names->has_clock |= record->kind == JR_EVENT_CLOCK;
    if (!jr_definitions_add(names, definition, record))
        return false;
    if (definition->id != 0)
        use(names, jr_event_infos[record->kind].table, definition);
    jr_sweep_help(names);
    return true;
}

/*
 * In a ring, most ids go round all 32 bits before one comes again, so one that was kept for too
 * long reads as unknown rather than as something else. Zero at the limit.
 */
static uint32_t next_id(struct jr_names *names, enum jr_table_kind table)
{
    uint32_t *last = &names->last_ids[table];
    if (table == JR_TABLE_METHOD && names->free_methods.count > 0)
        return names->free_methods.items[--names->free_methods.count];
    if (names->ring_size == 0 || table == JR_TABLE_METHOD || table == JR_TABLE_PROBE)
        return *last + 1 < id_limits[table] ? ++*last : 0;
    do
        ++*last;
    while (*last == 0 || find(names, table, *last) != NULL);
    return names->by_id.count + 1 < id_limits[table] ? *last : 0;
}

static uint32_t define(struct jr_names *names, struct jr_event definition)
{
    const uint32_t id = next_id(names, jr_event_infos[definition.kind].table);
    if (id == 0)
        jr_store_halt(names->store, JR_ENDING_MAX_SIZE);
    definition.field[0] = id;
    return !jr_store_halted(names->store) && append(names, &definition) ? id : 0;
}

/* In a ring the new record takes the old one's place, and its serial number. */
static void rename_thread(struct jr_names *names, const struct jr_event *record)
{
    struct jr_definition *thread = find(names, JR_TABLE_THREAD, record->thread_def.id);
    uint64_t serial = 0;
    if (thread == NULL)
        return;
    (void)jr_definition_read(thread, &serial);
    if (jr_definition_set(thread, record, serial) && jr_definitions_write(names, record, serial))
        names->new_bytes += thread->size;
    jr_sweep_help(names);
}

void jr_names_put(struct jr_names *names, const struct jr_event *record)
{
    pthread_mutex_lock(&names->mutex);
    const bool is_taken = !jr_store_halted(names->store) || record->kind == JR_EVENT_CLOCK;
    if (is_taken && record->kind == JR_EVENT_THREAD && names->ring_size != 0)
        rename_thread(names, record);
    else if (is_taken)
        (void)append(names, record);
    pthread_mutex_unlock(&names->mutex);
}

uint32_t jr_names_define(struct jr_names *names, struct jr_event definition)
{
    pthread_mutex_lock(&names->mutex);
    const uint32_t id = define(names, definition);
    pthread_mutex_unlock(&names->mutex);
    return id;
}

void jr_names_restore(struct jr_names *names, const struct jr_event *definition)
{
    pthread_mutex_lock(&names->mutex);
    if (!jr_store_halted(names->store) &&
        find(names, jr_event_infos[definition->kind].table, definition->field[0]) == NULL)
        (void)append(names, definition);
    pthread_mutex_unlock(&names->mutex);
}

bool jr_names_renew(struct jr_names *names, enum jr_table_kind table, uint32_t id)
{
    if (names->ring_size == 0 || id == 0)
        return id != 0;
    pthread_mutex_lock(&names->mutex);
    struct jr_definition *definition = find(names, table, id);
    if (definition != NULL)
        use(names, table, definition);
    pthread_mutex_unlock(&names->mutex);
    return definition != NULL;
}

void jr_names_hold(struct jr_names *names, enum jr_table_kind table, uint32_t id)
{
    pthread_mutex_lock(&names->mutex);
    struct jr_definition *definition = find(names, table, id);
    if (definition != NULL)
        definition->holds++;
    pthread_mutex_unlock(&names->mutex);
}

void jr_names_release(struct jr_names *names, enum jr_table_kind table, uint32_t id)
{
    if (names->ring_size == 0)
        return;
    pthread_mutex_lock(&names->mutex);
    struct jr_definition *definition = find(names, table, id);
    if (definition != NULL) {
        definition->generation = names->generation;
        definition->holds--;
    }
    pthread_mutex_unlock(&names->mutex);
}

jr_holds *jr_holds_collect(jr_holds *holds)
{
    jr_holds *outer = own_holds;
    own_holds = holds;
    return outer;
}

void jr_holds_release(jr_holds *holds)
{
    for (size_t i = 0; i < holds->count; i++) {
        holds->items[i]->generation = JR_JUST_USED;
        holds->items[i]->holds--;
    }
    free((void *)holds->items);
}

/* Of two records whose keys collide, each is defined anew whenever the other came last. */
static uint32_t find_alike(struct jr_names *names, const struct jr_event *record, uint64_t key)
{
    struct jr_definition *definition =
        (struct jr_definition *)jr_sharded_get(&names->by_content, key);
    if (definition == NULL)
        return 0;
    const struct jr_event known = jr_definition_read(definition, NULL);
    if (known.kind != record->kind || known.text_length != record->text_length ||
        memcmp(&known.field[1], &record->field[1], sizeof known.field - sizeof *known.field) != 0 ||
        (known.text_length > 0 && memcmp(known.text, record->text, known.text_length) != 0))
        return 0;
    use(names, jr_event_infos[record->kind].table, definition);
    return definition->id;
}

static uint32_t intern(struct jr_names *names, struct jr_event record)
{
    const uint64_t key = jr_content_key(&record);
    pthread_mutex_lock(&names->mutex);
    uint32_t id = find_alike(names, &record, key);
    if (id == 0)
        id = define(names, record);
    pthread_mutex_unlock(&names->mutex);
    return id;
}

uint32_t jr_names_find_text(struct jr_names *names, const char *text)
{
    const struct jr_event name = jr_with_text((struct jr_event){.kind = JR_EVENT_NAME}, text);
    const uint64_t key = jr_content_key(&name);
    pthread_mutex_lock(&names->mutex);
    const uint32_t id = find_alike(names, &name, key);
    pthread_mutex_unlock(&names->mutex);
    return id;
}

uint32_t jr_names_text(struct jr_names *names, const char *text)
{
    const struct jr_event name = jr_with_text((struct jr_event){.kind = JR_EVENT_NAME}, text);
    return intern(names, name);
}

static const char *primitive_name(char code)
{
    static const char codes[] = "ZBCSIJFD";
    static const char *const words[] = {"boolean", "byte", "char",  "short",
                                        "int",     "long", "float", "double"};
    const char *found = code == '\0' ? NULL : strchr(codes, code);
    return found != NULL ? words[found - codes] : "";
}

uint32_t jr_names_class(struct jr_names *names, const char *internal_name)
{
    const size_t dimensions = strspn(internal_name, "[");
    const char *element = internal_name + dimensions;
    if (dimensions > 0)
        element = *element == 'L' ? element + 1 : primitive_name(*element);
    const size_t length = strcspn(element, ";");
    char *name = malloc(length + 2 * dimensions + 1);
    if (name == NULL)
        return 0;
    char *end = mempcpy(name, element, length);
    *end = '\0';
    for (size_t i = 0; i < dimensions; i++)
        end = stpcpy(end, "[]");
    const uint32_t id = jr_names_text(names, jr_replace(name, '/', '.'));
    free(name);
    return id;
}

uint32_t jr_names_method(struct jr_names *names, const char *internal_class_name, const char *name,
                         const char *descriptor)
{
    const uint32_t class_id = jr_names_class(names, internal_class_name);
    const uint32_t name_id = jr_names_text(names, name);
    const struct jr_event method = {
        .kind = JR_EVENT_METHOD, .field = {0, class_id, name_id, jr_names_text(names, descriptor)}};
    return intern(names, method);
}

void jr_names_remark(struct jr_names *names, enum jr_remark_kind kind, uint64_t count,
                     const char *text)
{
    const struct jr_event remark = jr_with_text(
        (struct jr_event){.kind = JR_EVENT_REMARK, .remark = {.kind = kind, .count = count}}, text);
    jr_names_put(names, &remark);
}

void jr_names_unavailable(struct jr_names *names, enum jr_group_id group, enum jr_extent extent,
                          const char *text)
{
    const struct jr_event remark = jr_with_text(
        (struct jr_event){.kind = JR_EVENT_REMARK,
                          .remark = {JR_REMARK_UNAVAILABLE, .group = group, .extent = extent}},
        text);
    jr_names_put(names, &remark);
}

void jr_names_skip(struct jr_names *names, uint32_t method, const char *reason)
{
    const struct jr_event remark = jr_with_text(
        (struct jr_event){.kind = JR_EVENT_REMARK, .remark = {JR_REMARK_SKIPPED, method}}, reason);
    pthread_mutex_lock(&names->mutex);
    if (method != 0 && jr_map_get(&names->skipped_methods, method) == 0 &&
        !jr_store_halted(names->store) && append(names, &remark))
        (void)jr_map_set(&names->skipped_methods, method, 1);
    pthread_mutex_unlock(&names->mutex);
}
