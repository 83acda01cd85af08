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
    /* The first thing found wrong with it, if any. */
    enum jr_status fault;
    size_t fault_offset;
};

/*
 * Takes the file as it is now, though a JVM may still add to it. `copy` is for one that may also
 * be written over. Blocks of another `uid` count as damage.
 */
bool jr_raw_file_open(struct jr_raw_file *file, int descriptor, const char *path, uint64_t uid,
                      bool copy, struct jr_error *error);
void jr_raw_file_close(struct jr_raw_file *file);

void jr_raw_file_fault(struct jr_raw_file *file, enum jr_status fault, size_t offset);
/* Puts its fault, if it has one, into words. Returns whether it has. */
bool jr_raw_file_report(const struct jr_raw_file *file, struct jr_error *damage);

/* Gives back the memory of bytes that have been read. They can still be read again. */
void jr_raw_file_forget(const struct jr_raw_file *file);

static inline struct jr_reader jr_block_reader(const struct jr_raw_file *file, size_t block)
{
    const struct jr_block_place *place = &file->blocks.items[block];
    return jr_reader_of(file->bytes + place->start, place->end - place->start);
}

/* A short form of a call; see format/raw.h. */
struct jr_short_call {
    uint64_t delta;
    uint32_t method; /* zero for a return */
    uint32_t size;
};

/* For a word whose low two bits are not zero. A table stands in for branches. */
static inline struct jr_short_call jr_short_call_of(uint64_t word)
{
    static const struct {
        uint8_t delta_shift, method_shift;
        uint32_t delta_mask, method_mask;
    } forms[8] = {
        [1] = {2, 0, 0x3f, 0},      [5] = {2, 0, 0x3f, 0},     [2] = {2, 9, 0x7f, 0x7fff},
        [6] = {2, 9, 0x7f, 0x7fff}, [3] = {3, 0, 0x1fffff, 0}, [7] = {3, 24, 0x1fffff, 0xffffff},
    };
    const uint32_t sizes = 0x63103310; /* a digit for each form, since the next read waits on it */
    const uint32_t form = word & 7;
    return (struct jr_short_call){word >> forms[form].delta_shift & forms[form].delta_mask,
                                  (uint32_t)(word >> forms[form].method_shift) &
                                      forms[form].method_mask,
                                  sizes >> 4 * form & 7};
}

/* Safe anywhere before a block's end, thanks to its tail. */
static inline uint64_t jr_word_at(const uint8_t *at)
{
    uint64_t word = 0;
    memcpy(&word, at, sizeof word);
    return word;
}

#endif
