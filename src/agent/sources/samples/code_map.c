#include "agent/sources/samples/code_map.h"

#include "agent/recording/pins.h"
#include "base/hash.h"
#include "base/strings.h"

#include <jvmticmlr.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    /* Past this, the tables of code that was never looked up are dropped. */
    MOST_BYTES = 24 << 20,
    NO_SCOPE = UINT16_MAX,
};

/* A method and an instruction in it, inside the scope that inlined it. */
struct scope {
    jmethodID method;
    uint16_t location, outer, depth;
};

/* HotSpot describes the code before an address, so a stretch is known by its end. */
struct stretch {
    uint32_t end;
    uint16_t scope;
};

/* One allocation: the scopes and the stretches follow it. A stub has its name there. */
struct code {
    uint64_t start, end;
    jmethodID root;
    size_t bytes;
    uint32_t scope_count, stretch_count;
    bool was_found;
    struct scope scopes[];
};

struct code_map {
    /* No thread of the program takes it, but for one that makes a stub. */
    pthread_mutex_t mutex;
    JR_ARRAY(struct code *) codes; /* by address */
    size_t bytes;
    bool has_stopped;
};

static struct code_map *map_of(const struct jr_recording *recording)
{
    return jr_source_state(recording, JR_SOURCE_code_map);
}

static const struct stretch *stretches_of(const struct code *code)
{
    return (const struct stretch *)(code->scopes + code->scope_count);
}

/* The first code that ends after the address. */
static size_t index_of(const struct code_map *map, uint64_t address)
{
    size_t low = 0;
    for (size_t high = map->codes.count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (map->codes.items[middle]->end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The caller unlocks the mutex, whether there is code or not. */
static struct code *lock_code(struct code_map *map, uint64_t address)
{
    pthread_mutex_lock(&map->mutex);
    const size_t index = index_of(map, address);
    return index < map->codes.count && map->codes.items[index]->start <= address
               ? map->codes.items[index]
               : NULL;
}

static uint16_t scope_at(const struct code *code, uint64_t address)
{
    const struct stretch *stretches = stretches_of(code);
    size_t low = 0;
    for (size_t high = code->stretch_count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (stretches[middle].end <= address - code->start)
            low = middle + 1;
        else
            high = middle;
    }
    return low < code->stretch_count ? stretches[low].scope : NO_SCOPE;
}

void jr_code_map_find(struct jr_recording *recording, uint64_t address, struct jr_code_place *place)
{
    struct code_map *map = map_of(recording);
    const struct code *code = lock_code(map, address);
    place->root = code != NULL ? code->root : NULL;
    place->count = 0;
    (void)snprintf(place->stub, sizeof place->stub, "%s",
                   code != NULL && code->root == NULL ? (const char *)code->scopes : "");
    if (code != NULL && code->root != NULL) {
        for (uint16_t id = scope_at(code, address); id != NO_SCOPE; id = code->scopes[id].outer)
            place->frames[place->count++] =
                (jvmtiFrameInfo){code->scopes[id].method, code->scopes[id].location};
        if (place->count == 0)
            place->frames[place->count++] = (jvmtiFrameInfo){code->root, 0};
    }
    pthread_mutex_unlock(&map->mutex);
}

jmethodID jr_code_map_root(struct jr_recording *recording, uint64_t address)
{
    struct code_map *map = map_of(recording);
    struct code *code = lock_code(map, address);
    jmethodID root = code != NULL ? code->root : NULL;
    if (code != NULL)
        code->was_found = true;
    pthread_mutex_unlock(&map->mutex);
    return root;
}

bool jr_code_map_inlines(struct jr_recording *recording, uint64_t address, jmethodID method,
                         jint depth)
{
    struct code_map *map = map_of(recording);
    const struct code *code = lock_code(map, address);
    bool found = false;
    for (size_t i = 0; code != NULL && i < code->scope_count && !found; i++)
        found = code->scopes[i].method == method && code->scopes[i].depth == depth;
    pthread_mutex_unlock(&map->mutex);
    return found;
}

static void remove_at(struct code_map *map, size_t index)
{
    struct code **codes = map->codes.items;
    map->bytes -= codes[index]->bytes;
    free(codes[index]);
    memmove((void *)(codes + index), (void *)(codes + index + 1),
            (--map->codes.count - index) * sizeof(void *));
}

static void drop_unused(struct code_map *map)
{
    size_t kept = 0;
    for (size_t i = 0; i < map->codes.count; i++) {
        struct code *code = map->codes.items[i];
        if (code->was_found || code->root == NULL) {
            code->was_found = false;
            map->codes.items[kept++] = code;
        } else {
            map->bytes -= code->bytes;
            free(code);
        }
    }
    map->codes.count = kept;
}

/* Takes the code over. It replaces any that had its addresses, and whose end was not reported. */
static void add(struct code_map *map, struct code *code)
{
    pthread_mutex_lock(&map->mutex);
    if (map->bytes > MOST_BYTES)
        drop_unused(map);
    const size_t index = index_of(map, code->start);
    while (index < map->codes.count && map->codes.items[index]->start < code->end)
        remove_at(map, index);
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
    if (!map->has_stopped && JR_PUSH(map->codes, code)) {
        struct code **codes = map->codes.items;
        memmove((void *)(codes + index + 1), (void *)(codes + index),
                (map->codes.count - 1 - index) * sizeof(void *));
        codes[index] = code;
        map->bytes += code->bytes;
    } else {
        free(code);
    }
    pthread_mutex_unlock(&map->mutex);
}

struct tables {
    JR_ARRAY(struct scope) scopes;
    JR_ARRAY(struct stretch) stretches;
    struct jr_map scope_ids; /* by a hash of the scope, counting from 1 */
};

/* With no room for a scope, it gives the one around it. */
static uint16_t intern_scope(struct tables *tables, const PCStackInfo *point)
{
    uint16_t id = NO_SCOPE;
    for (jint depth = 0; depth < JR_MIN(point->numstackframes, JR_MOST_INLINED); depth++) {
        const jint frame = point->numstackframes - 1 - depth;
        const struct scope scope = {point->methods[frame], (uint16_t)JR_MAX(point->bcis[frame], 0),
                                    id, (uint16_t)depth};
        const uint64_t key = jr_digest(jr_digest(id, (uintptr_t)scope.method), scope.location);
        uint64_t known = jr_map_get(&tables->scope_ids, key);
        if (known == 0 && tables->scopes.count < NO_SCOPE && JR_PUSH(tables->scopes, scope))
            (void)jr_map_set(&tables->scope_ids, key, known = tables->scopes.count);
        if (known == 0)
            break;
        id = (uint16_t)(known - 1);
    }
    return id;
}

static void read_inlining(struct tables *tables, const jvmtiCompiledMethodLoadInlineRecord *record,
                          uint64_t start)
{
    for (jint i = 0; i < record->numpcs; i++) {
        const struct stretch stretch = {(uint32_t)((uintptr_t)record->pcinfo[i].pc - start),
                                        intern_scope(tables, &record->pcinfo[i])};
        const size_t count = tables->stretches.count;
        if (count > 0 && tables->stretches.items[count - 1].scope == stretch.scope)
            tables->stretches.items[count - 1] = stretch;
        else
            (void)JR_PUSH(tables->stretches, stretch);
    }
}

static void JNICALL on_compiled(jvmtiEnv *jvmti, jmethodID method, jint size, const void *address,
                                jint line_count, const jvmtiAddrLocationMap *lines,
                                const void *records)
{
    (void)jvmti, (void)line_count, (void)lines;
    struct code_map *map = map_of(jr_recording_current());
    if (map == NULL)
        return;
    struct tables tables = {0};
    for (const jvmtiCompiledMethodLoadRecordHeader *at = records; at != NULL; at = at->next)
        if (at->kind == JVMTI_CMLR_INLINE_INFO)
            read_inlining(&tables, (const void *)at, (uintptr_t)address);
    const size_t scope_bytes = tables.scopes.count * sizeof(struct scope);
    const size_t bytes =
        sizeof(struct code) + scope_bytes + tables.stretches.count * sizeof(struct stretch);
    struct code *code = malloc(bytes);
    if (code != NULL) {
        *code = (struct code){(uintptr_t)address,
                              (uintptr_t)address + (uint64_t)size,
                              method,
                              bytes,
                              (uint32_t)tables.scopes.count,
                              (uint32_t)tables.stretches.count,
                              false};
        for (size_t i = 0; i < tables.scopes.count; i++)
            code->scopes[i] = tables.scopes.items[i];
        for (size_t i = 0; i < tables.stretches.count; i++)
            ((struct stretch *)stretches_of(code))[i] = tables.stretches.items[i];
        add(map, code);
    }
    free(tables.scopes.items);
    free(tables.stretches.items);
    jr_map_free(&tables.scope_ids);
}

static void JNICALL on_unloaded(jvmtiEnv *jvmti, jmethodID method, const void *address)
{
    (void)jvmti;
    struct code_map *map = map_of(jr_recording_current());
    if (map == NULL)
        return;
    const struct code *code = lock_code(map, (uintptr_t)address);
    if (code != NULL && code->root == method)
        remove_at(map, index_of(map, (uintptr_t)address));
    pthread_mutex_unlock(&map->mutex);
}

/* An adapter's name goes on with its signature, in brackets. */
static void JNICALL on_stub(jvmtiEnv *jvmti, const char *name, const void *address, jint size)
{
    (void)jvmti;
    struct code_map *map = map_of(jr_recording_current());
    const size_t length = strcspn(name, "(");
    struct code *code = map != NULL && size > 0 ? calloc(1, sizeof *code + length + 1) : NULL;
    if (code == NULL)
        return;
    *code = (struct code){.start = (uintptr_t)address,
                          .end = (uintptr_t)address + (uint64_t)size,
                          .bytes = sizeof *code + length + 1};
    memcpy(code->scopes, name, length);
    add(map, code);
}

/*
 * Earlier updates can crash as they report compiled code, or are asked about its methods, while
 * they unload classes (JDK-8173361, JDK-8305165, JDK-8245877 and JDK-8268364).
 */
static bool reports_code_safely(jvmtiEnv *jvmti)
{
    static const struct {
        int32_t jdk;
        const char *version_before_update;
        int64_t first_update;
    } fixes[] = {{8, "25.", 382}, {11, "11.0.", 26}, {17, "17.0.", 14}};
    const int32_t first_jdk_with_all_fixes = 18;
    char *version = NULL;
    bool is_safe = jr_vm.version >= first_jdk_with_all_fixes;
    (void)(*jvmti)->GetSystemProperty(jvmti, "java.vm.version", &version);
    for (size_t i = 0; version != NULL && i < JR_COUNT(fixes); i++) {
        const char *update = jr_after_prefix(version, fixes[i].version_before_update);
        is_safe |= jr_vm.version == fixes[i].jdk && update != NULL &&
                   strtol(update, NULL, 10) >= fixes[i].first_update;
    }
    jr_vm_free(version);
    return is_safe;
}

static bool check_jvm(struct jr_recording *recording, jvmtiEnv *jvmti)
{
    return reports_code_safely(jvmti) ||
           jr_source_fail(
               recording, JR_SOURCE_code_map,
               "this JVM could crash; they need JDK 8u382, 11.0.26, 17.0.14, 18 or later");
}

/* Methods that were compiled earlier are left out, since they are described only at safepoints. */
static bool list_stubs(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)recording, (void)jni;
    (void)(*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
    return true;
}

static void free_codes(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti, (void)jni;
    struct code_map *map = map_of(recording);
    pthread_mutex_lock(&map->mutex);
    map->has_stopped = true;
    while (map->codes.count > 0)
        remove_at(map, map->codes.count - 1);
    free((void *)map->codes.items);
    memset(&map->codes, 0, sizeof map->codes);
    pthread_mutex_unlock(&map->mutex);
}

const struct jr_source jr_source_code_map = {
    .name = "inlined methods, stubs and native code in samples",
    .group = JR_GROUP_STACKS,
    .extent = JR_EXTENT_DETAIL,
    .capabilities = {.can_generate_compiled_method_load_events = 1},
    .callbacks = {JR_CALLBACK(JVMTI_EVENT_COMPILED_METHOD_LOAD, on_compiled),
                  JR_CALLBACK(JVMTI_EVENT_COMPILED_METHOD_UNLOAD, on_unloaded),
                  JR_CALLBACK(JVMTI_EVENT_DYNAMIC_CODE_GENERATED, on_stub)},
    .state_size = sizeof(struct code_map),
    .load = check_jvm,
    .start = list_stubs,
    .finish = free_codes,
};
