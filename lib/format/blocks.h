/* Finds the blocks of a raw file, and copies them while their JVM goes on writing. */
#ifndef JR_FORMAT_BLOCKS_H
#define JR_FORMAT_BLOCKS_H

#include "base/array.h"
#include "format/raw.h"

struct jr_listed_block {
    struct jr_raw_block header; /* fields that its writer lacked are zero */
    uint64_t offset;
};

struct jr_block_list {
    /* In order of stream, and then of sequence. */
    JR_ARRAY(struct jr_listed_block) blocks;
    uint64_t file_size;
    /* Where the last block or free page ends, which in a whole file is its size. */
    uint64_t end;
    /* Of the first header that is wrong; UINT64_MAX if none is. */
    uint64_t damage_offset;
};

/* Headers are read, not mapped, so a large file costs no memory. False with errno set. */
bool jr_blocks_list(struct jr_block_list *list, int descriptor, uint64_t uid);
/* How many blocks from the one at `first` on belong to its stream. */
size_t jr_blocks_of_stream(const struct jr_block_list *list, size_t first);

/* Reads a whole block into `bytes`. False if it has been written over, or on a failure. */
bool jr_block_read(int descriptor, const struct jr_listed_block *block, jr_bytes *bytes);

struct jr_block_copy {
    int from, to;
    uint64_t uid;
    /* Later records are left out. */
    uint64_t last_ticks;
    /* The counts file has counters in the place of records. */
    bool holds_counters;
    /* Whether it fails rather than take the last of the disk. */
    bool spares_disk;
};

/*
 * Copies each stream's blocks, as far back as they follow one another, with whole records only.
 * Each stream then reaches at least to the moment of the call. False with errno set.
 */
bool jr_blocks_copy(const struct jr_block_copy *copy);

/* Passes over one record or short call, and gives its delta. False at the end or on bad bytes. */
bool jr_block_skip(struct jr_reader *reader, uint64_t *delta);

#endif
