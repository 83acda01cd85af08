#include "agent/writer/ring.h"

#include <stdatomic.h>
#include <stdlib.h>

void jr_ring_find_place(const struct jr_ring *ring, uint64_t least, bool may_grow,
                        struct jr_block_site *place)
{
    const size_t count = ring->slots.count;
    const bool at_end = ring->latest + 1 >= count;
    place->index = count;
    if (count == 0 || (at_end && may_grow))
        return;

    struct jr_block_site old = {.index = at_end ? 0 : ring->latest + 1};
    old.offset = ring->slots.items[old.index].offset;
    while (old.size < least && old.index + old.count < (at_end ? ring->latest : count))
        old.size += ring->slots.items[old.index + old.count++].size;
    /* The latest block is never written over, so too small a ring grows after all. */
    if (at_end && old.size < least)
        return;
    old.size = JR_MAX(old.size, least);
    *place = old;
}

void jr_ring_find_spare_place(const struct jr_ring *ring, uint64_t least, uint32_t first_kept,
                              struct jr_block_site *place)
{
    place->index = ring->slots.count;
    for (size_t i = 0; i < ring->slots.count; i++) {
        const struct jr_ring_slot *slot = &ring->slots.items[i];
        if (jr_raw_block_is_before(slot->sequence, first_kept) && slot->size >= least) {
            *place = (struct jr_block_site){slot->offset, slot->size, i, 1};
            return;
        }
    }
}

bool jr_ring_reserve(struct jr_ring *ring)
{
    return JR_RESERVE(ring->slots, ring->slots.count + 1);
}

/* In an order that leaves a file that reads, wherever the process is killed. */
static void erase(const struct jr_ring_slot *slot, struct jr_raw_block *block,
                  struct jr_raw_block *latest)
{
    latest->overwritten_events += slot->events;
    atomic_thread_fence(memory_order_seq_cst);
    memset(block->identity.magic, 0, JR_MAGIC_SIZE);
    atomic_thread_fence(memory_order_seq_cst);
    memset(block, 0, slot->size);
}

void jr_ring_take_place(struct jr_ring *ring, struct jr_block_site place,
                        struct jr_raw_block *block, struct jr_raw_block *latest)
{
    struct jr_ring_slot *slots = ring->slots.items;
    if (ring->slots.count > 0)
        slots[ring->latest].events = ring->events;
    const uint64_t sequence = ring->slots.count > 0 ? slots[ring->latest].sequence + 1 : 0;
    const size_t after = place.index + place.count;
    for (size_t i = place.index; i < after; i++)
        erase(&slots[i], (void *)((uint8_t *)block + (slots[i].offset - place.offset)), latest);

    memmove(&slots[place.index + 1], &slots[after], (ring->slots.count - after) * sizeof *slots);
    slots[place.index] = (struct jr_ring_slot){place.offset, place.size, .sequence = sequence};
    ring->slots.count = ring->slots.count + 1 - place.count;
    ring->latest = place.index;
    ring->events = 0;
}

void jr_ring_free(struct jr_ring *ring)
{
    free(ring->slots.items);
}
