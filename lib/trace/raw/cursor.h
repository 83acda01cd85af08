/* Decodes one raw stream, a stretch of time at once. */
#ifndef JR_TRACE_RAW_CURSOR_H
#define JR_TRACE_RAW_CURSOR_H

#include "trace/raw/directory.h"

/* Consecutive records of one thread in one stream. */
struct jr_segment {
    uint64_t sequence;
    uint32_t thread;
    uint32_t first_call, end_call;
    uint32_t first_event, end_event;
};

enum {
    JR_BATCH_CALLS = 1 << 17,
    JR_BATCH_EVENTS = 1 << 15,
    JR_BATCH_TEXT = 1 << 21
};

/* What cursors have decoded. An event's position is an index into `calls`. */
struct jr_batch {
    size_t call_count, event_count, segment_count, text_size;
    /* The slice's own memory, with room for JR_BATCH_CALLS and for the return of one more leaf. */
    struct jr_call *calls;
    struct jr_event events[JR_BATCH_EVENTS];
    struct jr_segment segments[JR_BATCH_EVENTS];
    char text[JR_BATCH_TEXT];
};

/* It owns no memory, so a copy serves to come back to its place. */
struct jr_cursor {
    const struct jr_raw_directory *directory;
    const struct jr_catalogue *catalogue;
    struct jr_raw_file *file;
    uint32_t stream; /* its number among all the slicer's, from 1 */
    size_t next_block;
    bool met_damage; /* in the present block */
    struct jr_reader reader;
    const struct jr_clock_piece *piece;
    uint64_t ticks;
    uint32_t thread; /* zero until the block's first switch */
    uint32_t part;   /* of the next record: see short_io.h */
    uint64_t sequence;
    struct jr_unknown unknown;
    const uint8_t *unmapped_at; /* where it last gave back its pages */
    /* No later than its next record; UINT64_MAX at its end. */
    uint64_t next_time;
};

struct jr_cursor jr_cursor_start(const struct jr_raw_directory *directory, struct jr_raw_file *file,
                                 const struct jr_catalogue *catalogue, uint32_t stream);

/*
 * Adds the records that are earlier than `horizon`, and returns false if the batch filled first.
 * After a bad record, it marks the file as damaged and goes on with the next block.
 */
bool jr_cursor_decode(struct jr_cursor *cursor, uint64_t horizon, struct jr_batch *batch);

/* Keeps the memory that `cursors` cursors have mapped within bounds, if each calls it after
 * decoding. */
void jr_cursor_unmap_pages(struct jr_cursor *cursor, size_t cursors);

#endif
