/* The waits, arrows and tasks of a window: all that decides where a path goes. */
#ifndef JR_PATH_HISTORY_H
#define JR_PATH_HISTORY_H

#include "path/step.h"

/* Each record starts with this, and each list is sorted by thread and then by start. */
struct jr_interval {
    uint64_t start, end;
    uint32_t thread;
    uint32_t other; /* a wait's holder, an arrow's origin or a task's submitter */
};

/* A wait that another thread may have ended, or one holder's share of it. None overlap. */
struct jr_past_wait {
    struct jr_interval at;
    struct jr_deed deed;
};

/* It is listed under the thread that it points to. */
struct jr_past_arrow {
    struct jr_interval at;
    enum jr_arrow_kind kind;
};

struct jr_past_task {
    struct jr_interval at;
    uint64_t submitted;
    uint32_t executor; /* a name */
    uint32_t outer;    /* how many places before it is the task that it ran within, or zero */
};

/* A SKIPPED_STACKS. */
struct jr_past_skip {
    uint64_t time, missing, inferred;
};

struct jr_history {
    JR_ARRAY(struct jr_past_wait) waits;
    JR_ARRAY(struct jr_past_arrow) arrows;
    JR_ARRAY(struct jr_past_task) tasks;
    JR_ARRAY(struct jr_past_skip) skips;
    /* It has all of the trace, and its lists are not sorted. */
    bool is_whole;
};

struct jr_history_reader {
    struct jr_sink sink;
    struct jr_history *history;
    const struct jr_catalogue *catalogue;
    const struct jr_selection *naming;
    struct jr_error *error;
    JR_ARRAY(struct jr_interval) periods; /* the union of the subjects' times */
};

/*
 * A sink to join a replay that is needed anyway, before any subject is known. That spares a later
 * one, if it leaves `history` whole: it has to select everything, in a trace of not too many waits.
 */
struct jr_history_reader jr_history_reader(struct jr_history *history,
                                           const struct jr_catalogue *catalogue,
                                           const struct jr_selection *replayed,
                                           const struct jr_selection *naming,
                                           struct jr_error *error);

/*
 * Keeps what overlaps a subject: from `earlier` if that is whole, or else by replaying `window`.
 * `earlier` may be NULL. `naming` has the methods that name sites.
 */
bool jr_history_read(struct jr_history *history, const struct jr_history *earlier,
                     struct jr_trace *trace, struct jr_selection *window,
                     const struct jr_selection *naming, const struct jr_subject *subjects,
                     size_t count, struct jr_error *error);
void jr_history_free(struct jr_history *history);

/* The thread's last wait that began before `time`, or NULL. */
const struct jr_past_wait *jr_history_wait(const struct jr_history *history, uint32_t thread,
                                           uint64_t time);
/* The first arrow to the thread that began at `time` or later, or the next after one; or NULL. */
const struct jr_past_arrow *jr_history_arrow(const struct jr_history *history, uint32_t thread,
                                             uint64_t time);
const struct jr_past_arrow *jr_history_next_arrow(const struct jr_history *history,
                                                  const struct jr_past_arrow *arrow);
/* The innermost task that the thread was running at `time`, or NULL. */
const struct jr_past_task *jr_history_task(const struct jr_history *history, uint32_t thread,
                                           uint64_t time);

#endif
