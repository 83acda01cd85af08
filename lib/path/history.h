/*
 * What each thread waited for, and how work reached it: all that decides where a path goes. It has
 * no calls and no stretches, so that its size does not grow with them; path/steps.h gives those.
 */
#ifndef JR_PATH_HISTORY_H
#define JR_PATH_HISTORY_H

#include "analysis/execution.h"
#include "path/action.h"

/* Each record starts with this, and each list is sorted by thread and then by start. */
struct jr_interval {
    uint64_t start, end;
    uint32_t thread;
    uint32_t other; /* a thread, or zero; each list says which */
};

/*
 * A wait that blocked, or one holder's share of a lock wait. Those of a thread do not overlap.
 * `other` is the holder or the waker. A platform thread's file I/O and writes are left out.
 */
struct jr_past_wait {
    struct jr_interval at;
    /* From this time on the thread only waited to run, or for data that was on its way. */
    uint64_t woken_at;
    /* Where it repeats waits that timed out at the same place, this is when the first began. */
    uint64_t first_start;
    struct jr_action action;
    enum jr_wait_ending ending;
    /* It awaits the answer to a write at `first_start`. */
    bool has_question;
    /* No thread could have ended it, as with a sleep. */
    bool needs_no_waker;
};

/* `other` is the thread that handed the task over, or that released it. */
struct jr_past_task {
    struct jr_interval at;
    uint64_t submitted, due; /* they differ for a timer's task */
    uint32_t executor, name; /* names */
    struct jr_action
        hand_over; /* only the place in the code, which for a callback is the asker's */
    /* A callback was asked for before it was released. It may have waited for a coroutines' lock.
     */
    uint64_t asked_at;
    uint32_t asker, blocker;
    uint32_t outer; /* how many places before it is the task that it ran within, or zero */
    bool is_on_loop;
    bool handles_socket;
};

/*
 * A read of data that the thread had not simply asked for and then awaited, as on an event loop.
 * The interval is the instant of the read, and `other` is the writer, if it was traced.
 */
struct jr_past_read {
    struct jr_interval at;
    uint64_t sent; /* or when it arrived, if the writer is not known */
    /* The last write to the same socket, if no read came in between, is taken as the question. */
    uint64_t asked_at;
    uint32_t asker;
    uint32_t peer; /* a name */
    bool is_on_loop;
};

/* A time in which a thread worked for one request, whose id counts within the thread's JVM. */
struct jr_past_work {
    struct jr_interval at;
    uint64_t request;
    uint32_t route; /* a name */
};

/* A transaction is listed under the thread of its first query, and has that one's site. */
struct jr_past_transaction {
    struct jr_interval at;
    uint64_t id, request;
    uint32_t route;
    struct jr_action action;
};

struct jr_past_query {
    struct jr_interval at;
    uint64_t transaction; /* the one that stays open after it */
};

/* The thread stood at a safepoint, and `other` had yet to get there. */
struct jr_past_stop {
    struct jr_interval at;
    uint32_t frame; /* of `other` */
};

/* A period is listed under its JVM's system thread. */
struct jr_past_cpu_use {
    struct jr_interval at;
    /* By enum jr_cpu_part, and last for other processes, this is the mean number of CPUs in use. */
    float cpus[JR_CPU_PARTS + 1];
    float throttled; /* the part of it in which a quota held the process back */
};

enum jr_polling {
    JR_POLLS_SOMETIMES = 1,
    JR_POLLS_BETWEEN_TASKS
};

typedef JR_ARRAY(struct jr_interval) jr_intervals;

/* clang-format off */
#define JR_HISTORY_LISTS(X) \
    X(struct jr_past_wait, waits) \
    X(struct jr_past_task, tasks) \
    X(struct jr_past_read, reads) \
    X(struct jr_past_work, work) \
    X(struct jr_past_query, queries) \
    X(struct jr_past_transaction, transactions) \
    X(struct jr_past_stop, stops) \
    X(struct jr_past_cpu_use, cpu_uses) \
    /* These last from Thread.start, by `other`, until the thread runs. */ \
    X(struct jr_interval, starts) \
    /* A virtual thread is mounted on the carrier `other`. */ \
    X(struct jr_interval, mounts)
/* clang-format on */

struct jr_history {
#define JR_HISTORY_LIST(type, name) JR_ARRAY(type) name; /* NOLINT(bugprone-macro-parentheses) */
    JR_HISTORY_LISTS(JR_HISTORY_LIST)
#undef JR_HISTORY_LIST
    /* Sorting makes these: the mounts by carrier, and the work by request, in `thread`'s place. */
    jr_intervals carried, request_work;
    /* For each thread that ever polls or accepts, an enum jr_polling. */
    struct jr_map pollers;
    /* It has all of the trace, and its lists are not sorted yet. */
    bool is_whole;
};

/* Whether an interval overlaps any of the periods, which are sorted, disjoint and of no thread. */
bool jr_periods_overlap(const jr_intervals *periods, uint64_t start, uint64_t end);
/* Sorts any intervals into such periods. */
void jr_periods_join(jr_intervals *periods);

/* Copies what overlaps the periods. False when out of memory. */
bool jr_history_copy(struct jr_history *history, const struct jr_history *whole,
                     const jr_intervals *periods);
/* Sorts the lists, after which they can be searched. False when out of memory. */
bool jr_history_sort(struct jr_history *history);
void jr_history_free(struct jr_history *history);

/* In any list, these give the thread's last record that starts before `time`, or its next; or NULL.
 */
#define JR_LAST_BEFORE(list, thread, time) \
    jr_history_find((list).items, (list).count, sizeof *(list).items, thread, time, false)
#define JR_FIRST_FROM(list, thread, time) \
    jr_history_find((list).items, (list).count, sizeof *(list).items, thread, time, true)

const void *jr_history_find(const void *items, size_t count, size_t size, uint32_t thread,
                            uint64_t time, bool wants_next);

/* The wait that the thread was in at `time`, or NULL. */
const struct jr_past_wait *jr_history_wait(const struct jr_history *history, uint32_t thread,
                                           uint64_t time);
/* The work that the thread had been doing just before `time`, or NULL. */
const struct jr_past_work *jr_history_work(const struct jr_history *history, uint32_t thread,
                                           uint64_t time);
static inline bool jr_works_for(const struct jr_history *history,
                                const struct jr_catalogue *catalogue,
                                const struct jr_execution *request, uint32_t thread, uint64_t time)
{
    const struct jr_past_work *work = jr_history_work(history, thread, time);
    return work != NULL && work->request == request->request &&
           catalogue->threads.items[thread].jvm == catalogue->threads.items[request->thread].jvm;
}

/* The last work for a request that began before `time`, with its thread in `other`; or NULL. */
const struct jr_interval *jr_history_last_work(const struct jr_history *history,
                                               const struct jr_catalogue *catalogue, uint32_t jvm,
                                               uint64_t request, uint64_t time);
/* Of a request's work that began before `time`, the piece that ended last; or NULL. */
const struct jr_interval *jr_history_final_work(const struct jr_history *history,
                                                const struct jr_catalogue *catalogue, uint32_t jvm,
                                                uint64_t request, uint64_t time);
/* The innermost task that the thread had been running at `time`, or else began then; or NULL. */
const struct jr_past_task *jr_history_task(const struct jr_history *history, uint32_t thread,
                                           uint64_t time);

#endif
