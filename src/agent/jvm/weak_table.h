/*
 * Values attached to Java objects, which it never keeps alive.
 *
 * An identity hash or a JVMTI tag would change the hashes that the program's other objects get. So
 * an entry has a weak reference, and is indexed by its object's address. After a collection, that
 * address is only a hint. A search that the hint does not answer reads the new addresses of a
 * bounded number of entries, from the oldest and the newest inwards, where queues and stacks have
 * their next item. So no call takes long, but one may miss an object that has just moved and lies
 * deep among many thousands in its group.
 */
#ifndef JR_AGENT_JVM_WEAK_TABLE_H
#define JR_AGENT_JVM_WEAK_TABLE_H

#include "agent/jvm/jvm.h"

#include <stdatomic.h>
#include <stddef.h>

enum {
    JR_WEAK_GROUPS = 64,
    JR_WEAK_ENTRIES_A_GROUP = 1 << 21,
};

struct jr_weak_key {
    jobject object; /* a local reference, and not null */
    /* Any number that stays the same for the object. Each group has its own lock and order. */
    uint64_t group;
    /* An object may have a value for each tag. In a search, zero stands for any. */
    uint64_t tag;
};

/* Is told, on a Java thread, of a value whose object has been collected. */
typedef void jr_weak_listener(void *context, const void *value, uint32_t count);

struct jr_weak_table;

/*
 * Once the JVM is live. `pause_edges` changes as each pause starts and ends, and the listener may
 * be NULL. A value is a struct that starts with a uint64_t id, which the table sets. Returns NULL
 * if memory ran out.
 */
struct jr_weak_table *jr_weak_table_open(const _Atomic uint32_t *pause_edges, size_t value_size,
                                         jr_weak_listener *on_collected, void *context);
/* Removes every entry, without telling the listener. Other threads may still use the table. */
void jr_weak_table_clear(struct jr_weak_table *table, JNIEnv *jni);
/* The table and `jni` may be NULL. */
void jr_weak_table_close(struct jr_weak_table *table, JNIEnv *jni);

/* Stores the value, or counts the one that is there once more and copies it out. False if full. */
bool jr_weak_add(struct jr_weak_table *table, JNIEnv *jni, struct jr_weak_key key, void *value);
/* These copy the value out, or return false. Taking it as often as it was added removes it. */
bool jr_weak_get(struct jr_weak_table *table, JNIEnv *jni, struct jr_weak_key key, void *value);
bool jr_weak_take(struct jr_weak_table *table, JNIEnv *jni, struct jr_weak_key key, void *value);

/* One OS thread's latest finds in one table. A zeroed one is empty. */
struct jr_weak_cache {
    uint32_t epoch;
    struct {
        uintptr_t address;
        void *value;
    } recent[16];
};

/*
 * For a table with no tags, from which nothing is taken or cleared: the value in place, which lasts
 * as long as its object. NULL if there is none. What the cache has needs no lock.
 */
void *jr_weak_find(struct jr_weak_table *table, struct jr_weak_cache *cache, JNIEnv *jni,
                   jobject object);

#endif
