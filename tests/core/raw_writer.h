/* Writes a raw file block by block, for scenes. */
#ifndef JR_TESTS_RAW_WRITER_H
#define JR_TESTS_RAW_WRITER_H

#include "base/array.h"
#include "format/raw.h"

/* Whose records a writer is given. Zero it, set `id`, and keep it for the thread's life. */
struct jr_raw_author {
    uint64_t id;
    uint64_t sequence;
    uint64_t depth;
};

/* Zero it, and set the descriptor and uid. */
struct jr_raw_writer {
    int descriptor;
    uint64_t uid;
    uint64_t blocks;
    uint64_t ticks;
    uint64_t overwritten_events;
    bool has_skipped; /* since its last block */
    uint64_t author;  /* the id of the block's latest, plus one */
    jr_bytes block;
};

/*
 * All are false with errno set. An event's `time` is in ticks, and never goes back; `author` is
 * NULL in a names file. Calls are ENTER and EXIT events.
 */
bool jr_raw_write(struct jr_raw_writer *writer, struct jr_raw_author *author,
                  const struct jr_event *event);
/* Leaves the event out, with a block of its own. `is_overwritten`: as a ring does. */
bool jr_raw_skip(struct jr_raw_writer *writer, struct jr_raw_author *author,
                 const struct jr_event *event, bool is_overwritten);
/* Writes the last block, and frees the writer's memory. The descriptor stays open. */
bool jr_raw_writer_finish(struct jr_raw_writer *writer);

#endif
