/* A recording's directory: its status, its size budget, and the mapping of its files. */
#ifndef JR_AGENT_WRITER_STORE_H
#define JR_AGENT_WRITER_STORE_H

#include "agent/writer/recorder.h"
#include "agent/writer/ring.h"
#include "base/error.h"
#include "format/raw.h"

#include <pthread.h>
#include <stdatomic.h>

/* A chain of blocks, of which only the last is mapped. It has one writer at a time. */
struct jr_file {
    uint8_t *at;
    uint8_t *end; /* of the room for records */
    struct jr_raw_block *block;
    size_t block_size;
    uint64_t size;
    uint64_t blocks;
    /* The sizes of all its blocks so far, which in a ring pass the file's. */
    uint64_t written;
    struct jr_ring ring;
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
    struct jr_modes modes;

    pthread_mutex_t mutex; /* for what follows, and for each file's `block` */
    uint64_t budget;
    /* What rings leave of the budget, for names and for the streams still to come. */
    uint64_t reserve;
    struct jr_file *files;
    struct jr_file counts;
    JR_ARRAY(struct jr_raw_block *) counter_pages; /* its blocks before the last */
};

/*
 * Makes this JVM's directory under `out`, and `out` itself if need be. With a `recorder`, it asks
 * that for each file instead.
 */
bool jr_store_open(struct jr_store *store, const char *out, const struct jr_recorder *recorder,
                   uint64_t max_size, struct jr_error *error);

/* Moves on to a new block with at least `room` bytes for records; failing that, halts the store. */
bool jr_store_extend(struct jr_store *store, struct jr_file *file, size_t room, uint64_t ticks);

/* A zeroed page of counters in the counts file, which stays mapped. Failing that, it halts. */
uint64_t *jr_store_add_counters(struct jr_store *store, uint32_t page);

/* Ends the trace. The first ending stands. */
void jr_store_halt(struct jr_store *store, enum jr_ending ending);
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
