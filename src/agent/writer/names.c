#include "agent/writer/names.h"

#include "agent/writer/blocks.h"
#include "base/strings.h"
#include "format/limits.h"

#include <stdlib.h>

/* Running out of memory must not end the program. */
#define HASH_NONFATAL_OOM 1
#include <uthash.h>

/* The key is a name's text, or a zero byte and a method's fields; no text has a zero byte. */
struct jr_interned {
    UT_hash_handle hh;
    uint32_t id;
    char key[];
};

#define ID_LIMIT(KIND, name, limit) [JR_EVENT_##KIND] = (limit),
static const uint32_t id_limits[JR_EVENT_KINDS] = {JR_TABLES(ID_LIMIT)};

enum {
    /* Kept free in each block for the clock reading that follows the end of the trace. */
    CLOSING_ROOM = 128
};

void jr_names_open(struct jr_names *names, struct jr_store *store)
{
    *names = (struct jr_names){
        .store = store, .mutex = PTHREAD_MUTEX_INITIALIZER, .file.name = JR_NAMES_FILE};
}

struct jr_event jr_with_text(struct jr_event record, const char *text)
{
    record.text = text;
    record.text_length = (uint32_t)jr_length_within(text, JR_MAX_TEXT);
    return record;
}

static bool append(struct jr_names *names, const struct jr_event *record)
{
    struct jr_file *file = &names->file;
    const size_t room =
        jr_record_bound(record) + (jr_store_halted(names->store) ? 0 : CLOSING_ROOM);
    if ((uintptr_t)file->end - (uintptr_t)file->at < room &&
        !jr_blocks_extend(names->store, file, room, 0))
        return false;
    file->at = jr_record_put(file->at, record, 0);
    return true;
}

static uint32_t append_definition(struct jr_names *names, struct jr_event definition)
{
    uint32_t *count = &names->counts[definition.kind];
    if (*count + 1 >= id_limits[definition.kind])
        jr_store_halt(names->store, JR_ENDING_MAX_SIZE);
    definition.field[0] = *count + 1;
    return !jr_store_halted(names->store) && append(names, &definition) ? ++*count : 0;
}

void jr_names_put(struct jr_names *names, const struct jr_event *record)
{
    pthread_mutex_lock(&names->mutex);
    if (!jr_store_halted(names->store) || record->kind == JR_EVENT_CLOCK)
        (void)append(names, record);
    pthread_mutex_unlock(&names->mutex);
}

uint32_t jr_names_define(struct jr_names *names, struct jr_event definition)
{
    pthread_mutex_lock(&names->mutex);
    const uint32_t id = append_definition(names, definition);
    pthread_mutex_unlock(&names->mutex);
    return id;
}

static void remember(struct jr_names *names, const void *key, uint32_t size, uint32_t id)
{
    struct jr_interned *entry = malloc(sizeof *entry + size);
    if (entry == NULL)
        return;
    entry->id = id;
    memcpy(entry->key, key, size);
    HASH_ADD_KEYPTR(hh, names->interned, entry->key, size, entry);
    if (entry->hh.tbl == NULL)
        free(entry);
}

static uint32_t intern(struct jr_names *names, const void *key, uint32_t size,
                       const struct jr_event *definition)
{
    pthread_mutex_lock(&names->mutex);
    const struct jr_interned *known = NULL;
    HASH_FIND(hh, names->interned, key, size, known);
    const uint32_t id = known != NULL ? known->id : append_definition(names, *definition);
    if (known == NULL && id != 0)
        remember(names, key, size, id);
    pthread_mutex_unlock(&names->mutex);
    return id;
}

static struct jr_event definition_of(const struct jr_interned *entry)
{
    if (entry->hh.keylen == 0 || entry->key[0] != '\0')
        return (struct jr_event){
            .kind = JR_EVENT_NAME, .text = entry->key, .text_length = entry->hh.keylen};
    struct jr_event method = {.kind = JR_EVENT_METHOD};
    memcpy(&method.method, entry->key, sizeof method.method);
    return method;
}

/* An id that memory ran out for is given to a filler, which keeps the later ones in place. */
static void define_again(struct jr_names *names, const struct jr_interned *entry)
{
    const struct jr_event definition = definition_of(entry);
    for (uint32_t id = 1; id != 0 && names->counts[definition.kind] < entry->id;)
        id = append_definition(names, definition);
}

void jr_names_inherit(struct jr_names *names, struct jr_names *earlier)
{
    pthread_mutex_lock(&earlier->mutex);
    names->interned = earlier->interned;
    earlier->interned = NULL;
    pthread_mutex_unlock(&earlier->mutex);
    for (const struct jr_interned *entry = names->interned; entry != NULL; entry = entry->hh.next)
        define_again(names, entry);
}

void jr_names_close(struct jr_names *names)
{
    struct jr_interned *entry = names->interned;
    HASH_CLEAR(hh, names->interned);
    while (entry != NULL) {
        struct jr_interned *next = entry->hh.next;
        free(entry);
        entry = next;
    }
    jr_map_free(&names->skipped_methods);
}

uint32_t jr_names_find_text(struct jr_names *names, const char *text)
{
    const uint32_t size = (uint32_t)strlen(text);
    const struct jr_interned *known = NULL;
    pthread_mutex_lock(&names->mutex);
    HASH_FIND(hh, names->interned, text, size, known);
    const uint32_t id = known != NULL ? known->id : 0;
    pthread_mutex_unlock(&names->mutex);
    return id;
}

uint32_t jr_names_text(struct jr_names *names, const char *text)
{
    const struct jr_event name = jr_with_text((struct jr_event){.kind = JR_EVENT_NAME}, text);
    return intern(names, name.text, name.text_length, &name);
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
        .kind = JR_EVENT_METHOD,
        .method = {0, class_id, name_id, jr_names_text(names, descriptor)}};
    return intern(names, &method.method, sizeof method.method, &method);
}

void jr_names_remark(struct jr_names *names, enum jr_remark_kind kind, uint64_t count,
                     const char *text)
{
    const struct jr_event remark = jr_with_text(
        (struct jr_event){.kind = JR_EVENT_REMARK, .remark = {.kind = kind, .count = count}}, text);
    jr_names_put(names, &remark);
}

void jr_names_skip(struct jr_names *names, uint32_t method, const char *reason)
{
    const struct jr_event remark = jr_with_text(
        (struct jr_event){.kind = JR_EVENT_REMARK, .remark = {JR_REMARK_SKIPPED, method}}, reason);
    pthread_mutex_lock(&names->mutex);
    if (method != 0 && jr_map_get(&names->skipped_methods, method) == 0 && append(names, &remark))
        (void)jr_map_set(&names->skipped_methods, method, 1);
    pthread_mutex_unlock(&names->mutex);
}
