/* One raw file, mapped, with its blocks in order. It holds no descriptor. */
#ifndef JR_TRACE_RAW_FILE_H
#define JR_TRACE_RAW_FILE_H

#include "base/array.h"
#include "base/error.h"
#include "format/raw.h"

struct jr_block_place {
    uint64_t sequence;
    uint64_t ticks;
    size_t start, end; /* of its records, in the file */
};

struct jr_raw_file {
    char *path;
    const uint8_t *bytes;
    size_t size;
    JR_ARRAY(struct jr_block_place) blocks;
    uint64_t dropped_calls, overwritten_events;
    uint64_t last_ticks;
    /* What was skipped in it, as far as it has been read. */
    struct jr_unknown unknown;
    /* The first thing found wrong with it, if any. */
    enum jr_status damage;
    size_t damage_offset;
};

struct jr_raw_access {
    /* Blocks with another count as damage. */
    uint64_t uid;
    /* For a file that a JVM may still write over. */
    bool copy;
    /* Earlier blocks are spare. */
    uint32_t first_block;
};

/* Takes the file as it is now, though a JVM may still add to it. */
bool jr_raw_file_open(struct jr_raw_file *file, int descriptor, const char *path,
                      struct jr_raw_access access, struct jr_error *error);
void jr_raw_file_close(struct jr_raw_file *file);

/* Only the first damage is kept. */
void jr_raw_file_mark_damaged(struct jr_raw_file *file, enum jr_status damage, size_t offset);
/* Describes its damage, if it has any, in `error`. Returns whether it has. */
bool jr_raw_file_report(const struct jr_raw_file *file, struct jr_error *error);

/* Gives back the memory of bytes that have been read. They can still be read again. */
void jr_raw_file_unmap_pages(const struct jr_raw_file *file);

static inline struct jr_reader jr_block_reader(const struct jr_raw_file *file, size_t block)
{
    const struct jr_block_place *place = &file->blocks.items[block];
    return jr_reader_of(file->bytes + place->start, place->end - place->start);
}

#endif
