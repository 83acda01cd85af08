/*
 * Chains of blocks: a stream, the names, or the pages of counters.
 *
 * Getting disk blocks and faulting pages in can take milliseconds. So the agent's thread keeps free
 * room ready in each file, and a program's thread only takes a range of that. It grows the file
 * itself, by one block, only if the agent's thread has fallen behind.
 */
#ifndef JR_AGENT_WRITER_BLOCKS_H
#define JR_AGENT_WRITER_BLOCKS_H

#include "agent/writer/store.h"

/* It has one writer at a time. A zeroed one is a stream with no block yet. */
struct jr_chain {
    uint8_t *at;
    uint8_t *end; /* of the room for records */
    /* In the latest block; its writer counts them. */
    uint64_t events;
    /* The sizes of all its blocks so far. */
    uint64_t written;
    bool holds_names;

    /* The rest changes only under the store's mutex. */
    struct jr_raw_block *block;
    struct jr_range range;
    uint64_t stream;
    uint64_t blocks;
    /* The sizes of the blocks that it still has. */
    _Atomic uint64_t held;
    /* A ring's full blocks. */
    struct jr_kept_block *oldest, *newest;
};

/* Moves on to a new block with `room` bytes for records. Failing that, the store pauses or halts.
 */
bool jr_blocks_extend(struct jr_store *store, struct jr_chain *chain, size_t room, uint64_t ticks);

/* Frees the names' blocks that come before the one with this sequence. */
void jr_blocks_give_up_names(struct jr_store *store, struct jr_chain *names, uint64_t first_kept);

/* Frees what a ring's names still list, once the store is released. */
void jr_blocks_forget_names(struct jr_chain *names);

/* A zeroed page of counters in the counts file, which stays mapped. It fails as the first does. */
uint64_t *jr_blocks_add_counters(struct jr_store *store, uint32_t page);

/* At each tick: takes up a request to hold a ring's past, and drops what has grown too old. */
void jr_blocks_age(struct jr_store *store);
/* For the agent's thread, instead of sleeping that long. */
void jr_blocks_prepare_for(struct jr_store *store, uint64_t nanoseconds);
/* In a pause: whether there is free room enough to go on. */
bool jr_blocks_are_ready(struct jr_store *store);

#endif
