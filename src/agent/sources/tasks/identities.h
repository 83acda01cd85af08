/*
 * Notes on objects, found by their identity. An identity hash or a JVMTI tag would change the
 * hashes that the program's objects get, and a strong reference would keep them alive. So the key
 * is the object's address, which holds from one pause of the collector to the next. The first
 * thread to come after a pause reads the new addresses from weak references.
 */
#ifndef JR_AGENT_SOURCES_TASKS_IDENTITIES_H
#define JR_AGENT_SOURCES_TASKS_IDENTITIES_H

#include "agent/jvm/jvm.h"
#include "agent/writer/names.h"
#include "base/map.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    /* A note is a struct that starts with a uint64_t id, which the table sets. */
    JR_LARGEST_NOTE = 56,
    JR_IDENTITY_SHARDS = 64,
    JR_IDENTITIES_A_SHARD = 1 << 15,
};

/* An object may have a note of each kind. Those of the first two stay until it is collected. */
enum jr_note_kind {
    JR_NOTE_CLASS,
    JR_NOTE_EXECUTOR,
    JR_NOTE_TASK,
};

struct jr_identity_links {
    struct jr_identity_links *previous, *next;
};

struct jr_identity_shard {
    pthread_mutex_t mutex;
    /* The pause count that the addresses in `by_address` are from. They are those of `current`. */
    uint32_t epoch;
    uint32_t count;
    uint64_t ids;
    struct jr_map by_address;
    struct jr_identity_links current, stale;
    uint32_t spare_count;
    struct jr_identity *spares[512];
};

struct jr_identities {
    /* Odd during a pause. */
    _Atomic uint32_t *epoch;
    _Atomic uint32_t refreshed_epoch;
    /* ZGC and Shenandoah, whose weak references only JNI can read. */
    bool moves_concurrently;
    atomic_bool is_finished;
    /* Is told of each hold that a task's note still had when its object was collected. */
    void (*abandon)(const void *note);
    struct jr_identity_shard shards[JR_IDENTITY_SHARDS];
};

/* One OS thread's latest finds. A zeroed one is empty. */
struct jr_identity_cache {
    bool is_valid;
    uint32_t epoch;
    struct {
        uintptr_t key;
        struct jr_identity *identity;
    } recent[16];
};

/* All that one call needs. */
struct jr_identity_access {
    struct jr_identities *table;
    struct jr_identity_cache *cache;
    JNIEnv *jni;
};

void jr_identities_open(struct jr_identities *table, _Atomic uint32_t *pause_edges,
                        void (*abandon)(const void *note));
/* Drops the tasks' notes. Other threads may still be using the table. */
void jr_identities_finish(struct jr_identities *table, JNIEnv *jni);
void jr_identities_close(struct jr_identities *table, JNIEnv *jni);

/* `object` is a local reference in each of these, and not null. */

/* A class's or an executor's note, which lasts while the object does; NULL if it has none. */
void *jr_identity_find(const struct jr_identity_access *access, jobject object,
                       enum jr_note_kind kind);
/* Stores the note, or else holds the one that is there and copies it out. False if full. */
bool jr_identity_hold(const struct jr_identity_access *access, jobject object,
                      enum jr_note_kind kind, void *note, size_t size);
/* For what jr_identity_find gave: a ring keeps this one name for as long as the note lasts. */
void jr_identity_keep_name(void *note, struct jr_names *names, uint32_t name);
/* Copies the note out, and removes it with its last hold. False if there is none. */
bool jr_identity_release(const struct jr_identity_access *access, jobject task, void *note,
                         size_t size);

#endif
