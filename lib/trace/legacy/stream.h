/* Translates one 2006 file into today's raw events, and repairs its quirks. */
#ifndef JR_TRACE_LEGACY_STREAM_H
#define JR_TRACE_LEGACY_STREAM_H

#include "model/flow.h"
#include "trace/legacy/names.h"

/* Zero it, and set the first two members. */
struct jr_legacy_stream {
    struct jr_legacy_names *names;
    struct jr_legacy_reader *reader;

    /* The first pass adds threads and locks to the catalogue; later ones take their ids from here.
     */
    JR_ARRAY(uint32_t) added;
    uint64_t unknown_events;

    struct jr_legacy_pass {
        /* NULL in the first pass, which only defines things and counts the repairs. */
        struct jr_flow *flow;
        size_t next_added;
        uint64_t ticks;  /* of the record at hand: Unix nanoseconds that never go back */
        uint64_t time;   /* the same, in the trace's time */
        uint32_t thread; /* zero in a file that belongs to no thread */
        uint32_t awaited_lock, untagged_lock;
        bool is_waiting, is_collecting;
    } pass;
};

/* Starts a pass that sends its calls and events to `flow`. */
void jr_legacy_stream_rewind(struct jr_legacy_stream *stream, struct jr_flow *flow);
/* Reads a record, and sets `pass.ticks`. False at the file's end or at damage. */
bool jr_legacy_stream_next(struct jr_legacy_stream *stream);
/* Translates that record, at `pass.time`, which the caller sets. */
void jr_legacy_stream_take(struct jr_legacy_stream *stream);
void jr_legacy_stream_close(struct jr_legacy_stream *stream);

#endif
