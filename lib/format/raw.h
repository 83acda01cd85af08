/*
 * The layout of a JVM's raw directory: a status file, a names file and a file of all streams.
 * The last two hold chains of blocks, each a header and then records, up to a zero byte.
 */
#ifndef JR_FORMAT_RAW_H
#define JR_FORMAT_RAW_H

#include "format/record.h"

#include <string.h>

#define JR_RAW_SUFFIX ".raw"
#define JR_STATUS_FILE "status" JR_RAW_SUFFIX
#define JR_NAMES_FILE "names" JR_RAW_SUFFIX
#define JR_COUNTS_FILE "counts" JR_RAW_SUFFIX
#define JR_STREAMS_FILE "streams" JR_RAW_SUFFIX
/* Without JR_FEATURE_SHARED_STREAMS, each stream has a file: this, a number and the suffix. */
#define JR_STREAM_PREFIX "stream-"

#define JR_STATUS_MAGIC "\x89JRSTAT\n"
#define JR_BLOCK_MAGIC "\x89JRBLCK\n"

enum {
    JR_MAGIC_SIZE = 8,
    /* Blocks start and end on multiples of this. */
    JR_BLOCK_ALIGNMENT = 4096,
    /* A block's last bytes stay zero, so that a call is written and read as one whole word. */
    JR_BLOCK_TAIL = 8,
    JR_LOSS_COUNTERS = 32,
    /* The thread number of a JVM's own events. It has no definition, start or end. */
    JR_RAW_SYSTEM_THREAD = 0,
};

/*
 * A block of the counts file is 512 words of 8 bytes. After its header, one word has the number of
 * a page, and the word at index i from the first counter on adds to counter 512 * page + i.
 */
enum {
    JR_COUNTERS_IN_A_BLOCK = JR_BLOCK_ALIGNMENT / sizeof(uint64_t),
    JR_COUNTER_PAGE_WORD = 15,
    JR_FIRST_COUNTER = 16,
    JR_MAX_COUNTERS = 1 << 15,
};

/* The feature bits of a raw directory. */
enum {
    /* Ids may have gaps, and the names file is read in the order of its records' serial numbers. */
    JR_FEATURE_SPARSE_IDS = 1,
    /* All streams are in JR_STREAMS_FILE, and each block says whose it is. */
    JR_FEATURE_SHARED_STREAMS = 2,
    JR_RAW_FEATURES = JR_FEATURE_SPARSE_IDS | JR_FEATURE_SHARED_STREAMS,
};

struct jr_raw_identity {
    char magic[JR_MAGIC_SIZE]; /* stored last */
    uint32_t version;
    uint32_t header_size;
    uint64_t uid; /* random, the same in all files of one recording */
};

/* The agent keeps this mapped, under a shared flock, for as long as it records. */
struct jr_raw_status {
    struct jr_raw_identity identity;
    uint32_t pid;
    uint32_t ending; /* enum jr_ending */
    /* The agent polls this; jrastro-record sets it to end the recording. */
    uint32_t stop_requested;
    /* Whether the agent writes over old records, as a ring or a minimum duration does. */
    uint32_t overwrites;
    /* When the agent last saw itself alive, and finally when the recording ended. */
    uint64_t last_ticks;
    /* The streams that have a block, which shows when one is missing or emptied. */
    uint64_t streams;
    uint32_t features;
    /* The low half of the sequence of the names file's first block; earlier ones are spare. */
    uint32_t first_names_block;
    /* Events that were never written: summed, and a cache line apart. */
    struct {
        uint64_t count;
        uint64_t padding[7];
    } lost[JR_LOSS_COUNTERS];
    /* The file of all streams is at least this long, or else it was cut. */
    uint64_t streams_size;
    /* Under `keep`, where the trace begins. Every stream is whole from here on. */
    uint64_t first_ticks;
    /* The time of day at `last_ticks`, in nanoseconds. */
    uint64_t last_wall;
    /* What passed the trigger's limit too soon after a snapshot, and the snapshots that failed. */
    uint64_t skipped_triggers, failed_snapshots;
    /* An agent that has no directory counts here the snapshots that jrastro-record is to take. */
    uint32_t wanted_snapshots;
    /* Set from outside: the agent then drops nothing for so long, as far as its size allows. */
    uint32_t hold_ms;
};

struct jr_raw_block {
    struct jr_raw_identity identity;
    uint64_t size;     /* with this header */
    uint64_t sequence; /* from 0 in each chain; a ring reuses a block's place under a new one */
    uint64_t ticks;    /* what the first record's delta counts from */
    /* Running totals of the stream, so far: the latest block's hold. */
    uint64_t dropped_calls;
    uint64_t overwritten_events;
    /*
     * The file is at least this long, or else it was cut. A writer that lengthens the file stores
     * the new length in the block before, too, since a cut may take all of the new one.
     */
    uint64_t file_size;
    uint64_t stream; /* from 0 */
};

/* The least that each has. A reader takes the fields that were appended later as zero. */
enum {
    JR_BLOCK_HEADER_V1 = offsetof(struct jr_raw_block, file_size),
    JR_BLOCK_HEADER_V2 = offsetof(struct jr_raw_block, stream),
    JR_STATUS_V1 = offsetof(struct jr_raw_status, streams_size),
};

/* Compares a block's sequence with `first_names_block`, which may have wrapped. */
static inline bool jr_raw_block_is_before(uint64_t sequence, uint32_t first)
{
    return (uint32_t)sequence - first > INT32_MAX;
}

_Static_assert(JR_STATUS_V1 == 64 + 64 * JR_LOSS_COUNTERS, "part of the format");
_Static_assert(sizeof(struct jr_raw_block) == 80, "part of the format");

/*
 * Calls have six short forms, told apart by the low bits of a little-endian word:
 *
 *          01  return  1 byte   6 bits of delta
 *          10  entry   3 bytes  7 bits of delta, 15 of method
 *         011  return  3 bytes  21 bits of delta
 *         111  entry   6 bytes  21 bits of delta, 24 of method
 *    11110100  leaf    4 bytes  9 bits of delta, 15 of method
 *    11111000  leaf    7 bytes  24 bits of delta, 24 of method
 *
 * A leaf stands for an entry and its return at the same instant.
 * A delta is in ticks, which a writer should keep to between one and a few nanoseconds.
 */
enum {
    JR_SHORT_DELTA_LIMIT = 1 << 21,
    JR_LONGEST_SHORT_CALL = 7
};

/* One store, so a killed process leaves all of the record or none; its spare bytes are zero. */
static inline uint8_t *jr_raw_put_word(uint8_t *out, uint64_t word, size_t size)
{
    memcpy(out, &word, sizeof word);
    return out + size;
}

/*
 * These three need a delta under JR_SHORT_DELTA_LIMIT. They branch on purpose: the JVM's fence
 * after a probe waits for its stores, and a predicted branch takes the choice off that path.
 */
static inline uint8_t *jr_raw_put_entry(uint8_t *out, uint64_t method, uint64_t delta)
{
    if (__builtin_expect(delta < 1 << 7 && method < 1 << 15, true))
        return jr_raw_put_word(out, (2 | method << 9) + (delta << 2), 3);
    return jr_raw_put_word(out, (7 | method << 24) + (delta << 3), 6);
}

static inline uint8_t *jr_raw_put_return(uint8_t *out, uint64_t delta)
{
    if (__builtin_expect(delta < 1 << 6, true))
        return jr_raw_put_word(out, 1 + (delta << 2), 1);
    return jr_raw_put_word(out, 3 + (delta << 3), 3);
}

static inline uint8_t *jr_raw_put_leaf(uint8_t *out, uint64_t method, uint64_t delta)
{
    if (__builtin_expect(delta < 1 << 9 && method < 1 << 15, true))
        return jr_raw_put_word(out, (JR_TAG_SHORT_LEAF | method << 17) + (delta << 8), 4);
    return jr_raw_put_word(out, (JR_TAG_LONG_LEAF | method << 32) + (delta << 8), 7);
}

/* A short form, decoded. */
struct jr_short_call {
    uint64_t delta;
    uint32_t method;
    uint32_t size; /* zero if the bytes start with no short form */
    bool enters, returns;
};

static inline uint32_t jr_raw_bits(uint64_t word, uint32_t first, uint32_t count)
{
    return (uint32_t)(word >> first) & ((1U << count) - 1);
}

/*
 * Safe anywhere before a block's end, thanks to its tail. Programs repeat themselves enough that
 * these branches are predicted, which makes them faster than a table.
 */
static inline struct jr_short_call jr_raw_get_call(const uint8_t *at)
{
    uint64_t word = 0;
    memcpy(&word, at, sizeof word);
    if ((word & 3) == 1)
        return (struct jr_short_call){jr_raw_bits(word, 2, 6), 0, 1, false, true};
    if ((word & 3) == 2)
        return (struct jr_short_call){jr_raw_bits(word, 2, 7), jr_raw_bits(word, 9, 15), 3, true,
                                      false};
    if ((word & 7) == 3)
        return (struct jr_short_call){jr_raw_bits(word, 3, 21), 0, 3, false, true};
    if ((word & 7) == 7)
        return (struct jr_short_call){jr_raw_bits(word, 3, 21), jr_raw_bits(word, 24, 24), 6, true,
                                      false};
    if ((word & 0xff) == JR_TAG_SHORT_LEAF)
        return (struct jr_short_call){jr_raw_bits(word, 8, 9), jr_raw_bits(word, 17, 15), 4, true,
                                      true};
    if ((word & 0xff) == JR_TAG_LONG_LEAF)
        return (struct jr_short_call){jr_raw_bits(word, 8, 24), jr_raw_bits(word, 32, 24), 7, true,
                                      true};
    return (struct jr_short_call){0};
}

#endif
