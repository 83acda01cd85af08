#include "agent/jvm/weak_table.h"

#include "agent/hotspot/references.h"
#include "base/array.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

enum {
    /* The index grows by one bucket at a time (linear hashing), so it is never copied. */
    SEGMENT_SIZE = 1024,
    /* How many addresses one search may read. One through JNI counts as several. */
    MOST_READS = 2048,
    /* An object that is being added is rarely there, so such a search nearly always reads all. */
    MOST_READS_TO_ADD = 512,
    COST_OF_JNI = 3,
    MOST_SPARES = 256,
};

struct entry {
    struct entry *prev, *next; /* by age */
    struct entry *next_in_bucket;
    jweak object;
    uint64_t tag;
    /* The address is right if it was read in the present epoch. */
    uintptr_t address;
    uint32_t epoch;
    uint32_t count; /* zero once it is removed */
    /* Threads that use `object` outside the lock. The last frees an entry that was removed. */
    uint32_t readers;
    uint64_t value[];
};

struct group {
    pthread_mutex_t mutex;
    uint32_t epoch;
    struct entry *entries;
    /* Those from before this epoch lie between these two. Both are NULL if there are none. */
    struct entry *oldest_stale, *newest_stale;
    size_t count, bucket_count;
    uint64_t last_id;
    struct entry *spares;
    size_t spare_count;
    struct entry ***segments;
};

struct jr_weak_table {
    const _Atomic uint32_t *pause_edges;
    size_t value_size;
    jr_weak_listener *on_collected;
    void *context;
    struct group groups[JR_WEAK_GROUPS];
};

/* One call's work on one group. */
struct search {
    struct jr_weak_table *table;
    struct group *group;
    JNIEnv *jni;
    struct jr_weak_key key;
    uint32_t epoch;
    uintptr_t address;
    /* Entries that it has removed, to be freed outside the lock. Those with a count died. */
    struct entry *removed;
};

/* Objects keep their addresses through an epoch. It is never zero. */
static uint32_t epoch_of(const struct jr_weak_table *table)
{
    atomic_thread_fence(memory_order_acquire);
    return ((*table->pause_edges + jr_collections_started()) << 1) | 1;
}

static size_t hash_of(uintptr_t address)
{
    return address * UINT64_C(0x9e3779b97f4a7c15) >> 32;
}

static struct entry **bucket_at(const struct group *group, size_t index)
{
    return &group->segments[index / SEGMENT_SIZE][index % SEGMENT_SIZE];
}

/* The largest power of two that is no more than the number of buckets. */
static size_t round_size(const struct group *group)
{
    return (size_t)1 << (63 - __builtin_clzll(group->bucket_count));
}

static struct entry **bucket_of(const struct group *group, uintptr_t address)
{
    const size_t size = round_size(group);
    const size_t index = hash_of(address) & ((2 * size) - 1);
    return bucket_at(group, index < group->bucket_count ? index : index - size);
}

static void add_to_index(const struct group *group, struct entry *entry)
{
    LL_PREPEND2(*bucket_of(group, entry->address), entry, next_in_bucket);
}

static void remove_from_index(const struct group *group, const struct entry *entry)
{
    struct entry **link = bucket_of(group, entry->address);
    while (*link != entry)
        link = &(*link)->next_in_bucket;
    *link = entry->next_in_bucket;
}

/* Keeps a bucket for each entry. False if the group is full, or memory ran out. */
static bool make_room(struct group *group)
{
    if (group->count < group->bucket_count)
        return true;
    if (group->segments == NULL)
        group->segments =
            (struct entry ***)calloc(JR_WEAK_ENTRIES_A_GROUP / SEGMENT_SIZE, sizeof(void *));
    if (group->segments == NULL || group->count == JR_WEAK_ENTRIES_A_GROUP)
        return false;
    struct entry ***segment = &group->segments[group->bucket_count / SEGMENT_SIZE];
    if (*segment == NULL &&
        (*segment = (struct entry **)calloc(SEGMENT_SIZE, sizeof(void *))) == NULL)
        return false;
    if (group->bucket_count == 0) {
        group->bucket_count = SEGMENT_SIZE;
        return true;
    }
    struct entry **split = bucket_at(group, group->bucket_count - round_size(group));
    struct entry *chain = *split;
    *split = NULL;
    group->bucket_count++;
    for (struct entry *next; chain != NULL; chain = next) {
        next = chain->next_in_bucket;
        add_to_index(group, chain);
    }
    return true;
}

/* Takes the entry off either end of the stale ones. */
static void pass_over(struct group *group, const struct entry *entry)
{
    if (entry == group->oldest_stale && entry == group->newest_stale)
        group->oldest_stale = group->newest_stale = NULL;
    else if (entry == group->oldest_stale)
        group->oldest_stale = entry->next;
    else if (entry == group->newest_stale)
        group->newest_stale = entry->prev;
}

/* Returns whether the caller now owns the entry. */
static bool remove_entry(struct group *group, struct entry *entry)
{
    pass_over(group, entry);
    remove_from_index(group, entry);
    DL_DELETE(group->entries, entry);
    group->count--;
    entry->count = 0;
    return entry->readers == 0;
}

/* Has the collector update the weak reference. No lock may be held across a call of the JVM. */
static bool update_reference(struct search *search, struct entry *entry)
{
    entry->readers++;
    pthread_mutex_unlock(&search->group->mutex);
    (void)(*search->jni)->IsSameObject(search->jni, entry->object, NULL);
    pthread_mutex_lock(&search->group->mutex);
    if (--entry->readers == 0 && entry->count == 0)
        LL_PREPEND(search->removed, entry);
    return entry->count > 0 && search->group->epoch == search->epoch;
}

/* Indexes the entry at its object's present address, or removes it if that object has died. */
static void refresh(struct search *search, struct entry *entry)
{
    struct group *group = search->group;
    if (entry->epoch != search->epoch && jr_references_update_lazily() &&
        !update_reference(search, entry))
        return;
    const uintptr_t address =
        entry->epoch == search->epoch ? entry->address : jr_weak_address(entry->object);
    const uint32_t count = entry->count;
    if (address == 0 && entry->readers == 0) {
        (void)remove_entry(group, entry);
        entry->count = count;
        LL_PREPEND(search->removed, entry);
        return;
    }
    pass_over(group, entry);
    entry->epoch = search->epoch;
    if (address != entry->address) {
        remove_from_index(group, entry);
        entry->address = address;
        add_to_index(group, entry);
    }
}

/* Of the entries that are indexed at the object's address and have its tag, the oldest. */
static struct entry *hinted_entry(const struct search *search)
{
    struct entry *found = NULL;
    if (search->group->count == 0)
        return NULL;
    for (struct entry *entry = *bucket_of(search->group, search->address); entry != NULL;
         entry = entry->next_in_bucket)
        if (entry->address == search->address &&
            (search->key.tag == 0 || search->key.tag == entry->tag) &&
            (found == NULL || entry->value[0] < found->value[0]))
            found = entry;
    return found;
}

/* A JNI call waits for a pause to end, and brings the thread's own references up to date. */
static void wait_for_collector(JNIEnv *jni, jobject object)
{
    (void)(*jni)->IsSameObject(jni, object, NULL);
}

/* Locks the group, and reads the object's address in the group's epoch. */
static void lock_group(struct search *search)
{
    struct group *group = search->group;
    for (bool waits = jr_references_update_lazily();; waits = true) {
        search->epoch = epoch_of(search->table);
        if (waits)
            wait_for_collector(search->jni, search->key.object);
        search->address = jr_local_address(search->key.object);
        pthread_mutex_lock(&group->mutex);
        if (search->epoch == epoch_of(search->table) && (waits || group->epoch == search->epoch))
            break;
        pthread_mutex_unlock(&group->mutex);
    }
    if (group->epoch != search->epoch) {
        group->epoch = search->epoch;
        group->oldest_stale = group->entries;
        group->newest_stale = group->entries != NULL ? group->entries->prev : NULL;
    }
}

/* Leaves the group locked. NULL if the object has no entry, or it was not found in time. */
static struct entry *lock_entry(struct search *search, size_t most_reads)
{
    struct group *group = search->group;
    most_reads /= jr_references_update_lazily() ? COST_OF_JNI : 1;
    lock_group(search);
    for (size_t reads = 0;; reads++) {
        struct entry *entry = hinted_entry(search);
        if (search->epoch != epoch_of(search->table)) {
            pthread_mutex_unlock(&group->mutex);
            lock_group(search);
        } else if (entry != NULL && entry->epoch == search->epoch) {
            return entry;
        } else if (entry != NULL) {
            refresh(search, entry);
        } else if (group->oldest_stale != NULL && reads < most_reads) {
            refresh(search, reads % 2 == 0 ? group->oldest_stale : group->newest_stale);
        } else {
            return NULL;
        }
    }
}

static struct search search_for(struct jr_weak_table *table, JNIEnv *jni, struct jr_weak_key key)
{
    return (struct search){.table = table,
                           .group = &table->groups[key.group % JR_WEAK_GROUPS],
                           .jni = jni,
                           .key = key};
}

static void unlock_group(const struct search *search)
{
    const struct jr_weak_table *table = search->table;
    pthread_mutex_unlock(&search->group->mutex);
    for (struct entry *entry = search->removed, *next; entry != NULL; entry = next) {
        next = entry->next;
        if (entry->count > 0 && table->on_collected != NULL)
            table->on_collected(table->context, entry->value, entry->count);
        if (search->jni != NULL)
            (*search->jni)->DeleteWeakGlobalRef(search->jni, entry->object);
        free(entry);
    }
}

static struct entry *create(const struct search *search, jweak object, const void *value)
{
    struct group *group = search->group;
    if (!make_room(group))
        return NULL;
    struct entry *entry = group->spares;
    if (entry != NULL) {
        group->spares = entry->next;
        group->spare_count--;
    } else if ((entry = malloc(sizeof *entry + search->table->value_size)) == NULL) {
        return NULL;
    }
    *entry = (struct entry){.object = object,
                            .tag = search->key.tag,
                            .address = search->address,
                            .epoch = search->epoch};
    memcpy(entry->value, value, search->table->value_size);
    entry->value[0] = (++group->last_id * JR_WEAK_GROUPS) + (search->key.group % JR_WEAK_GROUPS);
    DL_APPEND(group->entries, entry);
    add_to_index(group, entry);
    group->count++;
    return entry;
}

bool jr_weak_add(struct jr_weak_table *table, JNIEnv *jni, struct jr_weak_key key, void *value)
{
    jweak weak = (*jni)->NewWeakGlobalRef(jni, key.object);
    if (weak == NULL) {
        jr_vm_drop_own_failure(jni);
        return false;
    }
    struct search search = search_for(table, jni, key);
    struct entry *known = lock_entry(&search, MOST_READS_TO_ADD);
    struct entry *entry = known != NULL ? known : create(&search, weak, value);
    if (entry != NULL) {
        entry->count++;
        memcpy(value, entry->value, known != NULL ? table->value_size : sizeof entry->value[0]);
    }
    unlock_group(&search);
    if (entry == known)
        (*jni)->DeleteWeakGlobalRef(jni, weak);
    return entry != NULL;
}

bool jr_weak_get(struct jr_weak_table *table, JNIEnv *jni, struct jr_weak_key key, void *value)
{
    struct search search = search_for(table, jni, key);
    const struct entry *entry = lock_entry(&search, MOST_READS);
    if (entry != NULL)
        memcpy(value, entry->value, table->value_size);
    unlock_group(&search);
    return entry != NULL;
}

bool jr_weak_take(struct jr_weak_table *table, JNIEnv *jni, struct jr_weak_key key, void *value)
{
    struct search search = search_for(table, jni, key);
    struct group *group = search.group;
    struct entry *entry = lock_entry(&search, MOST_READS);
    jweak unused = NULL;
    if (entry != NULL)
        memcpy(value, entry->value, table->value_size);
    if (entry != NULL && --entry->count == 0 && remove_entry(group, entry)) {
        if (group->spare_count < MOST_SPARES) {
            unused = entry->object;
            LL_PREPEND(group->spares, entry);
            group->spare_count++;
        } else {
            LL_PREPEND(search.removed, entry);
        }
    }
    unlock_group(&search);
    if (unused != NULL)
        (*jni)->DeleteWeakGlobalRef(jni, unused);
    return entry != NULL;
}

void *jr_weak_find(struct jr_weak_table *table, struct jr_weak_cache *cache, JNIEnv *jni,
                   jobject object)
{
    const uintptr_t address = jr_local_address(object);
    size_t index = hash_of(address) % JR_COUNT(cache->recent);
    if (cache->epoch == epoch_of(table) && cache->recent[index].address == address)
        return cache->recent[index].value;

    struct search search = search_for(table, jni, (struct jr_weak_key){.object = object});
    struct entry *entry = lock_entry(&search, MOST_READS);
    unlock_group(&search);
    if (entry == NULL)
        return NULL;
    if (cache->epoch != search.epoch)
        *cache = (struct jr_weak_cache){.epoch = search.epoch};
    index = hash_of(search.address) % JR_COUNT(cache->recent);
    cache->recent[index].address = search.address;
    cache->recent[index].value = entry->value;
    return entry->value;
}

struct jr_weak_table *jr_weak_table_open(const _Atomic uint32_t *pause_edges, size_t value_size,
                                         jr_weak_listener *on_collected, void *context)
{
    struct jr_weak_table *table = malloc(sizeof *table);
    if (table == NULL)
        return NULL;
    *table = (struct jr_weak_table){pause_edges, value_size, on_collected, .context = context};
    for (size_t i = 0; i < JR_WEAK_GROUPS; i++)
        table->groups[i].mutex = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
    return table;
}

/* Removes a bounded number of the group's entries, and says whether any are left. */
static bool clear_some(struct jr_weak_table *table, JNIEnv *jni, size_t index)
{
    struct search search = search_for(table, jni, (struct jr_weak_key){.group = index});
    struct group *group = search.group;
    pthread_mutex_lock(&group->mutex);
    for (size_t i = 0; i < MOST_READS && group->entries != NULL; i++) {
        struct entry *entry = group->entries;
        if (remove_entry(group, entry))
            LL_PREPEND(search.removed, entry);
    }
    const bool has_more = group->entries != NULL;
    unlock_group(&search);
    return has_more;
}

void jr_weak_table_clear(struct jr_weak_table *table, JNIEnv *jni)
{
    for (size_t i = 0; i < JR_WEAK_GROUPS;)
        i += !clear_some(table, jni, i);
}

void jr_weak_table_close(struct jr_weak_table *table, JNIEnv *jni)
{
    if (table == NULL)
        return;
    jr_weak_table_clear(table, jni);
    for (size_t i = 0; i < JR_WEAK_GROUPS; i++) {
        struct group *group = &table->groups[i];
        for (struct entry *entry = group->spares, *next; entry != NULL; entry = next) {
            next = entry->next;
            free(entry);
        }
        for (size_t k = 0; k * SEGMENT_SIZE < group->bucket_count; k++)
            free((void *)group->segments[k]);
        free((void *)group->segments);
    }
    free(table);
}
