/* The state that the parts of a history's reader share. Others need only its `sink`. */
#ifndef JR_PATH_HISTORY_SINK_H
#define JR_PATH_HISTORY_SINK_H

#include "path/history.h"

/* A table of instants on threads, by any key. */
struct jr_instants {
    struct jr_map times, threads;
};

struct jr_history_reader {
    struct jr_sink sink;
    struct jr_history *history;
    const struct jr_catalogue *catalogue;
    const struct jr_selection *naming;
    struct jr_error *error;
    const jr_intervals *periods;
    size_t record_count;
    /* These are the data and messages on their way, and the writes that await an answer. */
    struct jr_instants sent, asked, asked_earlier;
    /* By thread, the last wait that it may pass its wake-up on from. */
    struct jr_map shared_wait_places;
    JR_ARRAY(struct jr_past_wait) shared_waits;
    /* By JVM, the latest safepoint that a thread held up. */
    JR_ARRAY(struct jr_past_stop) safepoints;
};

struct jr_watched_thread {
    /* The shares of a lock wait stay here until the replay hands over the whole wait. */
    JR_ARRAY(struct jr_past_wait) shares;
    struct jr_past_wait timed_out; /* its last wait, if that may be repeated */
    /* This is its longest time with no call or wait, since it last sent or received a message. */
    struct jr_past_wait quietest;
    uint64_t quiet_since;
    struct jr_past_work work;
    struct jr_query_in_progress query;
    uint64_t task_end;              /* of the outermost */
    uint64_t loop_end;              /* it is an event loop until then */
    uint64_t turn_start;            /* when it last polled or began a task */
    uint64_t stopped_since;         /* at a safepoint, plus one; or zero */
    uint64_t asked_at, answered_at; /* its last write that it then awaited the answer to */
    bool has_parked_idle;
    uint32_t peer; /* of its latest operation */
};

static inline struct jr_history_reader *jr_history_reader_of(struct jr_sink *sink)
{
    return (struct jr_history_reader *)sink;
}

static inline void jr_history_check(const struct jr_history_reader *reader, bool has_memory)
{
    if (!has_memory)
        jr_fail_memory(reader->error);
}

/* Whether the history wants a record of this time. A whole one gives up when it has too many. */
bool jr_history_keeps(struct jr_history_reader *reader, uint64_t start, uint64_t end);

#define JR_HISTORY_KEEP(reader, list, interval, record)                                     \
    jr_history_check(reader, !jr_history_keeps(reader, (interval).start, (interval).end) || \
                                 JR_PUSH((reader)->history->list, record))

void jr_instant_add(const struct jr_history_reader *reader, struct jr_instants *instants,
                    uint64_t key, uint64_t time, uint32_t thread);
/* Removes an instant, and gives its thread or zero. */
uint32_t jr_instant_take(struct jr_instants *instants, uint64_t key, uint64_t *time);

#endif
