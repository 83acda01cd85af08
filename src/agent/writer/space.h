/*
 * The room in one raw file. The file is mapped in a few large windows, whatever the number of
 * threads, and blocks are ranges of those. Every function here needs the store's mutex, unless it
 * says otherwise.
 */
#ifndef JR_AGENT_WRITER_SPACE_H
#define JR_AGENT_WRITER_SPACE_H

#include "agent/writer/host.h"
#include "base/array.h"
#include "base/mapping.h"

struct jr_window {
    struct jr_mapping *mapping;
    uint64_t offset;
    /* Its bytes that will not be touched again. Once all are, it is unmapped. */
    size_t finished;
    struct jr_window *next;
};

/* Part of a window. It starts and ends on multiples of JR_BLOCK_ALIGNMENT. */
struct jr_range {
    struct jr_window *window;
    uint64_t offset; /* in the file */
    size_t size;
};

struct jr_space {
    const char *name;
    struct jr_descriptor descriptor;
    /* With the ranges that are still being reserved. */
    uint64_t size;
    struct jr_window *windows; /* the last in the file first */
    /* Ranges that have disk blocks and hold no block, in file order. */
    JR_ARRAY(struct jr_range) free;
    uint64_t free_bytes;
};

static inline uint8_t *jr_range_start(struct jr_range range)
{
    return range.window->mapping->start + (range.offset - range.window->offset);
}

/* Takes free room of at least `least` bytes, and up to `wanted`. */
bool jr_space_take(struct jr_space *space, size_t least, size_t wanted, struct jr_range *range);
void jr_space_give(struct jr_space *space, struct jr_range range);

/*
 * Sets up to `size` bytes at the file's end aside, to be reserved and then given or cancelled. A
 * fault in a new window goes to `on_fault`. False with errno set.
 */
bool jr_space_append(struct jr_space *space, size_t size, jr_fault_handler *on_fault, void *owner,
                     struct jr_range *range);
/* False if the file has grown past the range meanwhile, which then stays a hole. */
bool jr_space_cancel(struct jr_space *space, struct jr_range range);

/* Counts a range as finished. Returns a mapping for the caller to close, or NULL. */
struct jr_mapping *jr_space_finish(struct jr_space *space, struct jr_range range);

/* Lets go of the file. A thread that is still writing then writes to nowhere. */
void jr_space_release(struct jr_space *space);
void jr_space_close(struct jr_space *space);

/* The rest make system calls that may be slow, so they are for use without the mutex. */

/* Takes the page faults in advance. Where the kernel cannot, they come one by one. */
void jr_range_populate(struct jr_range range);
/* Takes its pages out of the process's memory. They stay in the file. */
void jr_range_evict(struct jr_range range);

#endif
