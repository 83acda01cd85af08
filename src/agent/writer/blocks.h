/*
 * How a store's files grow: where each block goes, and its mapping.
 *
 * Mapping a large block and faulting its pages in takes milliseconds. So the agent's thread gets a
 * stream's next block ready while the program's thread fills this one, and unmaps the full ones.
 */
#ifndef JR_AGENT_WRITER_BLOCKS_H
#define JR_AGENT_WRITER_BLOCKS_H

#include "agent/writer/store.h"

/* Moves on to a new block with at least `room` bytes for records; failing that, halts the store. */
bool jr_blocks_extend(struct jr_store *store, struct jr_file *file, size_t room, uint64_t ticks);

/* A zeroed page of counters in the counts file, which stays mapped. Failing that, it halts. */
uint64_t *jr_blocks_add_counters(struct jr_store *store, uint32_t page);

/* For the agent's thread, instead of sleeping that long. */
void jr_blocks_prepare_for(struct jr_store *store, uint64_t nanoseconds);

#endif
