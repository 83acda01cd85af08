/* A recording's directory: its status, its size budget and its files. blocks.h makes those grow. */
#ifndef JR_AGENT_WRITER_STORE_H
#define JR_AGENT_WRITER_STORE_H

#include "agent/writer/recorder.h"
#include "agent/writer/ring.h"
#include "base/error.h"
#include "format/raw.h"

#include <pthread.h>
#include <stdatomic.h>

struct jr_mapping {
    void *start;
    size_t size;
};

/* A chain of blocks, of which only the last is mapped. It has one writer at a time. */
struct jr_file {
    uint8_t *at;
    uint8_t *end; /* of the room for records */
    struct jr_raw_block *block;
    size_t block_size;
    uint64_t size;
    /* With the prepared block, which is the next one, mapped ahead of need. */
    uint64_t size_on_disk;
    struct jr_mapping prepared;
    uint64_t prepared_offset;
    bool is_queued;
    struct jr_file *next_in_queue;
    uint64_t blocks;
    /* The sizes of all its blocks so far, which in a ring pass the file's. */
    uint64_t written;
    struct jr_ring ring;
    /* For a ring's names: a block is written over only once the status has given it up. */
    bool reuses_blocks;
    /* A stream's is left empty, and given with its first block. */
    char name[32];
    struct jr_file *next;
};

/* How streams record less. Set before the first one starts; zeroed, they record everything. */
struct jr_modes {
    uint64_t ring_size;
    /* A call shorter than this is taken back, if nothing was written since its entry. */
    uint64_t min_ticks;
    struct jr_throttle *throttle;
};

struct jr_store {
    /* Once set, no event is written any more. */
    _Atomic bool halted;
    /* The errno behind JR_ENDING_WRITE_FAILED. */
    int32_t failure;
    /* Either it has a directory, or jrastro-record opens its files for it. */
    char *directory;
    const struct jr_recorder *recorder;
    /* Holds the lock that shows the recording to be alive. On overlayfs, a mapping would not. */
    struct jr_descriptor status_file;
    struct jr_raw_status *status;
    uint64_t uid;
    uint64_t max_size;
    struct jr_modes modes;

    pthread_mutex_t mutex; /* for what follows, and for each file's `block` */
    uint64_t budget;
    /* What rings leave of the budget, for names and for the streams still to come. */
    uint64_t reserve;
    struct jr_file *files;
    /* For the agent's thread: the files that need a block prepared, and the blocks to unmap. */
    bool has_preparer;
    pthread_cond_t has_work;
    struct jr_file *queue;
    JR_ARRAY(struct jr_mapping) full_blocks;
    struct jr_file counts;
    JR_ARRAY(struct jr_raw_block *) counter_pages; /* its blocks before the last */
};

/*
 * Makes this JVM's directory under `out`, and `out` itself if need be. With a `recorder`, it asks
 * that for each file instead.
 */
bool jr_store_open(struct jr_store *store, const char *out, const struct jr_recorder *recorder,
                   uint64_t max_size, struct jr_error *error);

/* For blocks.c. The first returns a descriptor, or -1 with errno set. */
int jr_store_open_file(const struct jr_store *store, const char *name, bool is_new);
void jr_store_sign(struct jr_raw_identity *identity, uint64_t uid, size_t size, const char *magic);

/* Ends the trace. The first ending stands. */
void jr_store_halt(struct jr_store *store, enum jr_ending ending);
/* The same, with the errno behind it. */
void jr_store_fail(struct jr_store *store, enum jr_ending ending, int32_t failure);
/* Counts events that the trace should have held; after a stop or the JVM's exit there are none. */
void jr_store_lose(struct jr_store *store, uint64_t events);

/* Lets go of a halted store's files and lock. A thread still writing then writes to nowhere. */
void jr_store_release(struct jr_store *store);
/* Frees a released store, once no thread is inside it and before its files are freed. */
void jr_store_close(struct jr_store *store);
/* Deletes the files of a store that has no streams. */
void jr_store_remove(struct jr_store *store);

static inline bool jr_store_halted(const struct jr_store *store)
{
    return atomic_load_explicit(&store->halted, memory_order_relaxed);
}

#endif
