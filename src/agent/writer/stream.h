/* A chain of timed records. One OS thread writes it at a time, on behalf of any thread. */
#ifndef JR_AGENT_WRITER_STREAM_H
#define JR_AGENT_WRITER_STREAM_H

#include "agent/writer/blocks.h"
#include "agent/writer/throttle.h"
#include "agent/writer/timers.h"

/* What follows a thread from stream to stream. Only the OS thread that runs it may use it. */
struct jr_track {
    uint32_t depth;
    uint32_t capacity;
    uint32_t *methods; /* of the open calls, outermost first */
    /* Of the outermost open calls, if they can trigger a snapshot. The agent's thread reads them.
     */
    jr_timer *_Atomic timers;
    uint32_t id;
    /* It has lost a record since its last SWITCH. */
    bool has_gap;
    uint64_t switches;
    uint64_t ticks; /* of its last record, as of when it last left a stream */
};

enum {
    JR_STREAM_MARKS = 128
};

/* Where and when an open call's entry was written. */
struct jr_mark {
    uint8_t *at;
    uint64_t ticks_before;
    uint64_t ticks;
    /* A deeper call, or another thread's, may have taken the mark's place. */
    uint32_t thread;
    uint32_t depth;
};

struct jr_stream {
    struct jr_store *store;
    struct jr_track *track;
    uint64_t ticks; /* of the last record */
    /* A call fits while `chain.at` is under this. NULL while a SWITCH is owed. */
    uint8_t *limit;
    /* Whether no ring, minimum duration or throttle is on, so that calls take the shortest path. */
    bool is_plain;
    struct jr_chain chain;
    uint64_t written_at_last_stack;
    struct jr_stream *next_idle;
    /* Its pages of counters, by number; NULL until it needs one. */
    uint64_t **counters;
    /*
     * How many entries of open calls end the stream, with no other record after them. If the
     * innermost of them returns before the minimum duration, its entry can be erased.
     */
    uint32_t marked;
    /* By depth, modulo the table's size. */
    struct jr_mark marks[JR_STREAM_MARKS];
};

/* Says whose records follow; NULL for nobody's. Nothing is written until there is one. */
void jr_stream_switch(struct jr_stream *stream, struct jr_track *track);

/* For a stream of what is learnt late. A time before its last record is moved up to that. */
void jr_stream_put_at(struct jr_stream *stream, const struct jr_event *event, uint64_t ticks);

/* These stamp the record with the present time. One that cannot be written is counted as lost. */
void jr_stream_put(struct jr_stream *stream, const struct jr_event *event);
/* For an event of the innermost call, which goes too if that proves too short. It is not counted
 * among those that a ring overwrites. */
void jr_stream_put_with_call(struct jr_stream *stream, const struct jr_event *event);
/* Returns the depth before the call, or -1 - method if the call is not recorded. */
int32_t jr_stream_enter(struct jr_stream *stream, uint32_t method, uint64_t receiver);
/* A whole call that takes no time. The first needs room, and fails if that is not enough. */
bool jr_stream_try_leaf(struct jr_stream *stream, uint32_t method);
void jr_stream_leaf(struct jr_stream *stream, uint32_t method);
/* Ends the innermost call. */
void jr_stream_exit(struct jr_stream *stream, enum jr_exit how);
/* Ends the calls that lost their exit probes, until `depth` stay open. */
void jr_stream_unwind(struct jr_stream *stream, uint32_t depth);

/* What probes pass as the depth of a call that is not recorded. */
static inline int32_t jr_unrecorded_call(uint32_t method)
{
    return -1 - (int32_t)method;
}

/* Whether any one record without text can be written now, with no lock and no system call. */
static inline bool jr_stream_has_room(const struct jr_stream *stream)
{
    return stream != NULL &&
           (uintptr_t)stream->chain.at + JR_RECORD_BOUND < (uintptr_t)stream->limit &&
           jr_store_is(stream->store, JR_STORE_WRITING);
}

static inline bool jr_stream_takes_call(const struct jr_stream *stream, uint64_t delta)
{
    return (uintptr_t)stream->chain.at < (uintptr_t)stream->limit && delta < JR_SHORT_DELTA_LIMIT &&
           jr_store_is(stream->store, JR_STORE_WRITING);
}

#endif
