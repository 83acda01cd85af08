/* One chain of blocks in a raw file, mapped and in order. It holds no descriptor. */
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
    struct jr_file_view *view;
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

typedef JR_ARRAY(struct jr_raw_file) jr_raw_files;

struct jr_raw_access {
    /* Blocks with another count as damage. */
    uint64_t uid;
    /* A JVM may still add to the file, and if `copy` is set, write over it. */
    bool is_growing, copy;
    /* Earlier blocks are spare. */
    uint32_t first_block;
    /* A shorter file was cut. */
    uint64_t least_size;
};

/* Takes a file of one chain as it is now, though a JVM may still add to it. */
bool jr_raw_file_open(struct jr_raw_file *file, int descriptor, const char *path,
                      struct jr_raw_access access, struct jr_error *error);
/* The same for a file of any number of streams, which it appends: at least one, if only empty. */
bool jr_raw_streams_open(jr_raw_files *streams, int descriptor, const char *path,
                         struct jr_raw_access access, struct jr_error *error);
void jr_raw_file_close(struct jr_raw_file *file);

/* Fails if the file has been shortened since it was opened, so that it has read as zeros. */
bool jr_raw_file_check(const struct jr_raw_file *file, struct jr_error *error);
/* False while no file of this process has been. */
bool jr_raw_files_may_have_shrunk(void);

/* Only the first damage is kept. */
void jr_raw_file_mark_damaged(struct jr_raw_file *file, enum jr_status damage, size_t offset);
/* Describes its damage, if it has any, in `error`. Returns whether it has. */
bool jr_raw_file_report(const struct jr_raw_file *file, struct jr_error *error);

/* Gives back the memory of bytes that have been read. They can still be read again. */
void jr_raw_file_unmap_pages(const struct jr_raw_file *file);
/* Does that now and then, for a reader that has gone from one place in the file to another. */
void jr_raw_file_pass(const struct jr_raw_file *file, const uint8_t *from, const uint8_t *to,
                      bool is_one_of_many);

static inline struct jr_reader jr_block_reader(const struct jr_raw_file *file, size_t block)
{
    const struct jr_block_place *place = &file->blocks.items[block];
    return jr_reader_of(file->bytes + place->start, place->end - place->start);
}

#endif
