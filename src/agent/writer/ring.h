/* Which part of a stream's file to write over next. */
#ifndef JR_AGENT_WRITER_RING_H
#define JR_AGENT_WRITER_RING_H

#include "base/array.h"
#include "format/raw.h"

/* Where a new block goes: over `count` old ones, from the one at `index` on. */
struct jr_block_site {
    uint64_t offset;
    uint64_t size;
    size_t index;
    size_t count;
};

struct jr_ring_slot {
    uint64_t offset;
    uint64_t size;
    uint64_t events;
    uint64_t sequence;
};

/* A zeroed one has no blocks, and never offers a place. */
struct jr_ring {
    /* In the latest block; its writer counts them. */
    uint64_t events;
    JR_ARRAY(struct jr_ring_slot) slots; /* in file order */
    size_t latest;
};

/*
 * Given a place at the file's end, moves it onto the oldest blocks, unless those are at the file's
 * start and it may still grow. The place can reach past the file's end.
 */
void jr_ring_find_place(const struct jr_ring *ring, uint64_t least, bool may_grow,
                        struct jr_block_site *place);
/* The same, but onto any one block whose sequence comes before `first_kept`, if that fits. */
void jr_ring_find_spare_place(const struct jr_ring *ring, uint64_t least, uint32_t first_kept,
                              struct jr_block_site *place);
/* Makes sure of the memory to take a place. */
bool jr_ring_reserve(struct jr_ring *ring);
/* Zeroes the place, mapped at `block`, and adds what it held to the latest block's count. */
void jr_ring_take_place(struct jr_ring *ring, struct jr_block_site place,
                        struct jr_raw_block *block, struct jr_raw_block *latest);
void jr_ring_free(struct jr_ring *ring);

#endif
