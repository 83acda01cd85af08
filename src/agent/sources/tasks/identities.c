#include "agent/sources/tasks/identities.h"

#include "agent/hotspot/structs.h"
#include "base/array.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* The low bits of an address are zero, and those of a weak reference are HotSpot's tag. */
    LOW_BITS = 3,
    /* A thread allocates in its own stretch of the heap, and so tends to keep to one shard. */
    STRETCH_BITS = 19,
    /*
     * Reading a weak reference through JNI keeps its object alive for the cycle that is under way.
     * So where that is the only way, an unused note is given up after so many pauses.
     */
    MOST_CONCURRENT_PAUSES = 100,
};

struct jr_identity {
    struct jr_identity_links links; /* first */
    jweak object;
    enum jr_note_kind kind;
    /* One for being in a shard, and one for each thread that is reading its new address. */
    _Atomic uint32_t references;
    _Atomic uint32_t used_in_epoch;
    /* Guarded by its shard. It is in that one's `stale` list if the two differ in their epoch. */
    struct jr_identity_shard *_Atomic shard;
    uint32_t epoch;
    uint32_t holds;
    _Atomic uint32_t name;
    struct jr_names *_Atomic names; /* where that is held */
    uint64_t note[JR_LARGEST_NOTE / sizeof(uint64_t)];
};

static uintptr_t slot_of(jobject reference)
{
    const uintptr_t slot = (uintptr_t)reference & ~(uintptr_t)LOW_BITS;
    return jr_hotspot_word((const uint8_t *)slot, 0); /* NOLINT(performance-no-int-to-ptr) */
}

static struct jr_identity *identity_at(const struct jr_identity_shard *shard, uintptr_t key)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return (struct jr_identity *)(uintptr_t)jr_map_get(&shard->by_address, key);
}

static struct jr_identity_shard *shard_of(struct jr_identities *table, uintptr_t key)
{
    return &table->shards[(key >> STRETCH_BITS) % JR_IDENTITY_SHARDS];
}

static void clear_list(struct jr_identity_links *list)
{
    list->previous = list->next = list;
}

static void append(struct jr_identity_links *list, struct jr_identity_links *first,
                   struct jr_identity_links *last)
{
    first->previous = list->previous;
    last->next = list;
    list->previous->next = first;
    list->previous = last;
}

static void unlink_item(struct jr_identity_links *item)
{
    item->previous->next = item->next;
    item->next->previous = item->previous;
}

static void drop_reference(JNIEnv *jni, struct jr_identity *identity)
{
    if (--identity->references > 0)
        return;
    if (identity->name != 0)
        jr_names_release(identity->names, JR_TABLE_NAME, identity->name);
    if (jni != NULL)
        (*jni)->DeleteWeakGlobalRef(jni, identity->object);
    free(identity);
}

/* For a locked shard. False if there has been another pause since `epoch` began. */
static bool enter_epoch(const struct jr_identities *table, struct jr_identity_shard *shard,
                        uint32_t epoch)
{
    if (*table->epoch != epoch)
        return false;
    if (shard->epoch != epoch) {
        if (shard->current.next != &shard->current)
            append(&shard->stale, shard->current.next, shard->current.previous);
        clear_list(&shard->current);
        jr_map_free(&shard->by_address);
        shard->epoch = epoch;
    }
    return true;
}

/* Unless this fails, the shard is left locked. */
static inline bool lock_in_epoch(const struct jr_identities *table, struct jr_identity_shard *shard,
                                 uint32_t epoch)
{
    pthread_mutex_lock(&shard->mutex);
    if (enter_epoch(table, shard, epoch))
        return true;
    pthread_mutex_unlock(&shard->mutex);
    return false;
}

static bool add(struct jr_identity_shard *shard, struct jr_identity *identity, uintptr_t key)
{
    if (identity_at(shard, key) != NULL ||
        !jr_map_set(&shard->by_address, key, (uintptr_t)identity))
        return false;
    append(&shard->current, &identity->links, &identity->links);
    atomic_store_explicit(&identity->shard, shard, memory_order_relaxed);
    identity->epoch = shard->epoch;
    shard->count++;
    return true;
}

static void take_out(struct jr_identity_shard *shard, struct jr_identity *identity)
{
    unlink_item(&identity->links);
    atomic_store_explicit(&identity->shard, NULL, memory_order_relaxed);
    shard->count--;
}

/* Zero if the note is to go. */
static uintptr_t new_address(const struct jr_identities *table, JNIEnv *jni,
                             const struct jr_identity *identity, uint32_t epoch)
{
    if (table->is_finished && identity->kind == JR_NOTE_TASK)
        return 0;
    if (!table->moves_concurrently)
        return slot_of(identity->object);
    if ((epoch - identity->used_in_epoch) / 2 > MOST_CONCURRENT_PAUSES)
        return 0;
    jobject object = (*jni)->NewLocalRef(jni, identity->object);
    const uintptr_t address = object != NULL ? slot_of(object) : 0;
    (*jni)->DeleteLocalRef(jni, object);
    return address;
}

/* Several threads may bring the same one, and the first moves it. */
static void move(struct jr_identities *table, JNIEnv *jni, struct jr_identity_shard *from,
                 struct jr_identity *identity, uint32_t epoch)
{
    const uintptr_t address = new_address(table, jni, identity, epoch);
    struct jr_identity_shard *to = shard_of(table, address);
    pthread_mutex_lock(&JR_MIN(from, to)->mutex);
    if (to != from)
        pthread_mutex_lock(&JR_MAX(from, to)->mutex);
    bool is_gone = false;
    if (enter_epoch(table, to, epoch) && identity->shard == from && identity->epoch != epoch) {
        take_out(from, identity);
        is_gone = address == 0 || !add(to, identity, address | identity->kind);
    }
    if (to != from)
        pthread_mutex_unlock(&to->mutex);
    pthread_mutex_unlock(&from->mutex);
    if (!is_gone)
        return;
    for (uint32_t i = 0; identity->kind == JR_NOTE_TASK && i < identity->holds; i++)
        table->abandon(identity->note);
    identity->references--;
}

/* No thread waits for another: all that come take turns at the list, until it is empty. */
static bool refresh_shard(struct jr_identities *table, JNIEnv *jni, struct jr_identity_shard *shard,
                          uint32_t epoch)
{
    while (lock_in_epoch(table, shard, epoch)) {
        struct jr_identity_links *first = shard->stale.next;
        if (first == &shard->stale) {
            pthread_mutex_unlock(&shard->mutex);
            return true;
        }
        struct jr_identity *identity = (struct jr_identity *)first;
        identity->references++;
        unlink_item(first);
        append(&shard->stale, first, first);
        pthread_mutex_unlock(&shard->mutex);
        move(table, jni, shard, identity, epoch);
        drop_reference(jni, identity);
    }
    return false;
}

static bool refresh(struct jr_identities *table, JNIEnv *jni, uint32_t epoch)
{
    for (size_t i = 0; i < JR_IDENTITY_SHARDS && table->refreshed_epoch != epoch; i++)
        if (!refresh_shard(table, jni, &table->shards[i], epoch))
            return false;
    table->refreshed_epoch = epoch;
    return true;
}

/* A JNI call waits for a pause to end, and brings the thread's own references up to date. */
static __attribute__((noinline)) void catch_up(const struct jr_identity_access *access,
                                               jobject object)
{
    uint32_t epoch;
    do {
        epoch = *access->table->epoch;
        (void)(*access->jni)->IsSameObject(access->jni, object, NULL);
        /* Nobody counts the end of a pause that has outlasted the recording. */
        uint32_t paused = epoch | 1;
        if (epoch == paused)
            (void)atomic_compare_exchange_strong(access->table->epoch, &paused, epoch + 1);
    } while (epoch % 2 != 0 || !refresh(access->table, access->jni, epoch));
    *access->cache = (struct jr_identity_cache){.is_valid = true, .epoch = epoch};
}

/* The key is of the cache's epoch. */
static inline uintptr_t key_of(const struct jr_identity_access *access, jobject object,
                               enum jr_note_kind kind)
{
    for (;;) {
        const uintptr_t address = slot_of(object);
        atomic_thread_fence(memory_order_acquire);
        if (access->cache->is_valid && access->cache->epoch == *access->table->epoch)
            return address | kind;
        catch_up(access, object);
    }
}

/* A heap dump can move objects with no word of a pause. Whoever notices counts one. */
static inline bool is_misplaced(struct jr_identities *table, const struct jr_identity *identity,
                                jobject object)
{
    if (identity == NULL || table->moves_concurrently ||
        slot_of(identity->object) == slot_of(object))
        return false;
    *table->epoch += 2;
    return true;
}

/* Locks the shard that has the object's note, or would have it. NULL if it has none. */
static inline struct jr_identity *lock_place(const struct jr_identity_access *access,
                                             jobject object, enum jr_note_kind kind, uintptr_t *key)
{
    for (;;) {
        *key = key_of(access, object, kind);
        struct jr_identity_shard *shard = shard_of(access->table, *key);
        if (!lock_in_epoch(access->table, shard, access->cache->epoch))
            continue;
        struct jr_identity *identity = identity_at(shard, *key);
        if (!is_misplaced(access->table, identity, object)) {
            if (identity != NULL)
                atomic_store_explicit(&identity->used_in_epoch, shard->epoch, memory_order_relaxed);
            return identity;
        }
        pthread_mutex_unlock(&shard->mutex);
    }
}

static size_t cache_index(const struct jr_identity_cache *cache, uintptr_t key)
{
    return (key * UINT64_C(0x9e3779b97f4a7c15) >> 32) % JR_COUNT(cache->recent);
}

void *jr_identity_find(const struct jr_identity_access *access, jobject object,
                       enum jr_note_kind kind)
{
    struct jr_identity_cache *cache = access->cache;
    uintptr_t key = key_of(access, object, kind);
    struct jr_identity *identity = cache->recent[cache_index(cache, key)].identity;
    if (cache->recent[cache_index(cache, key)].key == key &&
        !is_misplaced(access->table, identity, object))
        return &identity->note;
    identity = lock_place(access, object, kind, &key);
    pthread_mutex_unlock(&shard_of(access->table, key)->mutex);
    if (identity == NULL)
        return NULL;
    cache->recent[cache_index(cache, key)].key = key;
    cache->recent[cache_index(cache, key)].identity = identity;
    return &identity->note;
}

/* For a locked shard. NULL if it is full. */
static struct jr_identity *create(struct jr_identities *table, uintptr_t key, jweak object,
                                  const void *note, size_t size)
{
    struct jr_identity_shard *shard = shard_of(table, key);
    const enum jr_note_kind kind = key & LOW_BITS;
    if (kind == JR_NOTE_TASK && shard->count >= JR_IDENTITIES_A_SHARD)
        return NULL;
    struct jr_identity *identity =
        shard->spare_count > 0 ? shard->spares[--shard->spare_count] : malloc(sizeof *identity);
    if (identity == NULL || !add(shard, identity, key)) {
        free(identity);
        return NULL;
    }
    identity->object = object;
    identity->kind = kind;
    identity->holds = 0;
    atomic_init(&identity->name, 0);
    atomic_init(&identity->names, NULL);
    atomic_init(&identity->references, 1);
    atomic_init(&identity->used_in_epoch, shard->epoch);
    memcpy(identity->note, note, size);
    identity->note[0] = (++shard->ids * JR_IDENTITY_SHARDS) + (uint64_t)(shard - table->shards);
    return identity;
}

bool jr_identity_hold(const struct jr_identity_access *access, jobject object,
                      enum jr_note_kind kind, void *note, size_t size)
{
    JNIEnv *jni = access->jni;
    jweak weak = (*jni)->NewWeakGlobalRef(jni, object);
    if (weak == NULL) {
        jr_vm_drop_own_failure(jni);
        return false;
    }
    uintptr_t key;
    struct jr_identity *known = lock_place(access, object, kind, &key);
    struct jr_identity *held = known != NULL ? known : create(access->table, key, weak, note, size);
    if (held != NULL) {
        held->holds++;
        memcpy(note, held->note, known != NULL ? size : sizeof held->note[0]);
    }
    pthread_mutex_unlock(&shard_of(access->table, key)->mutex);
    if (held == known)
        (*jni)->DeleteWeakGlobalRef(jni, weak);
    return held != NULL;
}

void jr_identity_keep_name(void *note, struct jr_names *names, uint32_t name)
{
    if (note == NULL)
        return;
    struct jr_identity *identity =
        (struct jr_identity *)((uint8_t *)note - offsetof(struct jr_identity, note));
    jr_names_hold(names, JR_TABLE_NAME, name);
    identity->names = names;
    const uint32_t before = atomic_exchange(&identity->name, name);
    jr_names_release(names, JR_TABLE_NAME, before);
}

bool jr_identity_release(const struct jr_identity_access *access, jobject task, void *note,
                         size_t size)
{
    uintptr_t key;
    struct jr_identity *identity = lock_place(access, task, JR_NOTE_TASK, &key);
    struct jr_identity_shard *shard = shard_of(access->table, key);
    if (identity != NULL)
        memcpy(note, identity->note, size);
    if (identity == NULL || --identity->holds > 0) {
        pthread_mutex_unlock(&shard->mutex);
        return identity != NULL;
    }
    (void)jr_map_take(&shard->by_address, key);
    take_out(shard, identity);
    jweak weak = identity->object;
    const bool is_spare = identity->references == 1 && shard->spare_count < JR_COUNT(shard->spares);
    if (is_spare)
        shard->spares[shard->spare_count++] = identity;
    pthread_mutex_unlock(&shard->mutex);
    if (is_spare)
        (*access->jni)->DeleteWeakGlobalRef(access->jni, weak);
    else
        drop_reference(access->jni, identity);
    return true;
}

void jr_identities_open(struct jr_identities *table, _Atomic uint32_t *pause_edges,
                        void (*abandon)(const void *note))
{
    table->epoch = pause_edges;
    table->abandon = abandon;
    table->moves_concurrently =
        jr_hotspot_flag_is_set("UseZGC") || jr_hotspot_flag_is_set("UseShenandoahGC");
    for (size_t i = 0; i < JR_IDENTITY_SHARDS; i++) {
        clear_list(&table->shards[i].current);
        clear_list(&table->shards[i].stale);
    }
}

void jr_identities_finish(struct jr_identities *table, JNIEnv *jni)
{
    table->is_finished = true;
    *table->epoch += 2;
    (void)refresh(table, jni, *table->epoch);
}

static void free_list(JNIEnv *jni, struct jr_identity_links *list)
{
    for (struct jr_identity_links *item = list->next; item != NULL && item != list;) {
        struct jr_identity *identity = (struct jr_identity *)item;
        item = item->next;
        drop_reference(jni, identity);
    }
}

void jr_identities_close(struct jr_identities *table, JNIEnv *jni)
{
    for (size_t i = 0; i < JR_IDENTITY_SHARDS; i++) {
        free_list(jni, &table->shards[i].current);
        free_list(jni, &table->shards[i].stale);
        jr_map_free(&table->shards[i].by_address);
        while (table->shards[i].spare_count > 0)
            free(table->shards[i].spares[--table->shards[i].spare_count]);
    }
}
