/* A recording's directory: its status, its size budget and its files. blocks.h fills those. */
#ifndef JR_AGENT_WRITER_STORE_H
#define JR_AGENT_WRITER_STORE_H

#include "agent/writer/recorder.h"
#include "agent/writer/space.h"
#include "base/error.h"
#include "format/raw.h"

#include <pthread.h>
#include <stdatomic.h>

enum jr_store_state {
    JR_STORE_WRITING,
    /* Disk or memory is short. Events are counted as lost until there is room again. */
    JR_STORE_PAUSED,
    /* The trace has ended. */
    JR_STORE_HALTED,
};

/* How streams record less. Set before the first one starts; zeroed, they record everything. */
struct jr_modes {
    uint64_t ring_size;
    /* Unless zero, a ring drops what is older than this, and all its streams begin alike. */
    uint64_t keep_ticks;
    /* A call shorter than this is taken back, if nothing was written since its entry. */
    uint64_t min_ticks;
    struct jr_throttle *throttle;
    /* NULL unless calls can trigger a snapshot. */
    struct jr_timers *timers;
};

/* A full block that a ring may write over. blocks.c lists them. */
struct jr_kept_block {
    struct jr_range range;
    struct jr_chain *chain;
    uint64_t sequence;
    uint64_t events;
    uint64_t end_ticks;
    struct jr_kept_block *next_in_chain;
    struct jr_kept_block *prev, *next;
};

struct jr_store {
    _Atomic uint8_t state; /* enum jr_store_state */
    /* The errno behind a pause, or behind JR_ENDING_WRITE_FAILED. */
    int32_t failure;
    /* When the latest pause began, on the monotonic clock. */
    uint64_t paused_at;
    /* Told of a thread's first lost record in a pause, on that thread. */
    void (*on_loss)(struct jr_store *store, uint32_t thread);
    /* NULL if jrastro-record opened the files. */
    char *directory;
    /* Holds the lock that shows the recording to be alive. On overlayfs, a mapping would not. */
    struct jr_descriptor status_file;
    struct jr_mapping *status_mapping;
    struct jr_raw_status *status;
    uint64_t uid;
    uint64_t max_size;
    struct jr_modes modes;

    pthread_mutex_t mutex; /* for what follows */
    uint64_t budget;
    /* What rings leave of the budget, for names and for the streams still to come. */
    uint64_t reserve;
    struct jr_space streams, names, counts;
    /* The first page of counters, whose header has the length of their file. */
    struct jr_raw_block *first_counters;
    uint64_t counter_pages;
    /* The threads that use a descriptor or a window without the mutex. A release waits for them. */
    uint32_t users;
    /* A ring's full blocks of all streams, oldest first. */
    struct jr_kept_block *kept;
    /* While a snapshot is to come, a ring keeps them until this time on the monotonic clock. */
    uint64_t held_until;
    /* For the agent's thread: full blocks to take out of memory, and a call for more free room. */
    JR_ARRAY(struct jr_range) full_blocks;
    pthread_cond_t has_work;
};

struct jr_store_options {
    const char *out;
    /* If not NULL, it is asked for each file instead, and is not needed afterwards. */
    const struct jr_recorder *recorder;
    uint64_t max_size;
    uint64_t ring_size;
    bool has_counts;
};

/* Makes this JVM's directory under `out`, and `out` itself if need be. */
bool jr_store_open(struct jr_store *store, const struct jr_store_options *options,
                   struct jr_error *error);

void jr_store_sign(struct jr_raw_identity *identity, uint64_t uid, size_t size, const char *magic);
/*
 * With the mutex held, which it drops meanwhile: adds up to `size` bytes of free room to a file,
 * out of the budget. Returns 0 or an errno.
 */
int jr_store_grow(struct jr_store *store, struct jr_space *space, size_t size);
/* A file's descriptor, to be given back soon. -1, with nothing to give back, once it has halted. */
int jr_store_borrow(struct jr_store *store, struct jr_space *space);
void jr_store_give_back(struct jr_store *store);

/* Says in the status that every stream is whole up to now. It does nothing in a pause. */
void jr_store_show_life(struct jr_store *store);
/* Ends the trace. The first ending stands. */
void jr_store_halt(struct jr_store *store, enum jr_ending ending);
/* The same, with the errno behind it. */
void jr_store_fail(struct jr_store *store, enum jr_ending ending, int32_t failure);
/* With the mutex held: pauses if the failure may pass, and otherwise ends the trace. */
void jr_store_run_short(struct jr_store *store, int32_t failure);
void jr_store_resume(struct jr_store *store);
/* Counts events that the trace should have held; after a stop or the JVM's exit there are none. */
void jr_store_lose(struct jr_store *store, uint64_t events);

/* Lets go of a halted store's files and lock. A thread still writing then writes to nowhere. */
void jr_store_release(struct jr_store *store);
/* Frees a released store, once no thread is inside it. */
void jr_store_close(struct jr_store *store);
/* Deletes the files of a store that has no streams. */
void jr_store_remove(struct jr_store *store);

static inline bool jr_store_is(const struct jr_store *store, enum jr_store_state state)
{
    return atomic_load_explicit(&store->state, memory_order_relaxed) == state;
}

static inline bool jr_store_halted(const struct jr_store *store)
{
    return jr_store_is(store, JR_STORE_HALTED);
}

#endif
