/*
 * The state of a walk backwards along a path: the chain of threads, each of which waits for the
 * next, and the time that is still to be explained.
 */
#ifndef JR_PATH_CHAIN_H
#define JR_PATH_CHAIN_H

#include "analysis/execution.h"
#include "path/history.h"
#include "path/step.h"

/* One thread of the chain. The path is in the last. */
struct jr_chain_entry {
    uint32_t link, thread;
    /* The path leaves at this time: the start of the contention that led here, or of it all. */
    uint64_t earliest;
    /* Before this time the thread had not been asked yet, so its work counts but not its waits. */
    uint64_t asked_at;
    /* The path follows this request of the thread's JVM, so the work of others is only in its way.
     */
    uint64_t request;
    /* The chain cannot be shortened to less than this, as the entries before are in contention. */
    uint32_t least_length;
    /* The path cannot go to where the thread's work came from: it is a call's, or a lock's holder.
     */
    bool stays;

    /* This is when the thread did what led the path to it, and the task that it ran then. */
    uint64_t acted_at;
    const struct jr_past_task *task;
    /* This is the earliest read that the path has passed in the thread, or NULL. */
    const struct jr_past_read *read;

    /* This is what the path left the thread through, if it has. */
    struct jr_past_wait wait;
    /* The wait is not the thread's but its work's, which `wait.at.thread` had left off. */
    bool is_suspended;

    uint32_t hidden_place; /* that of an earlier entry of the same thread */
};

/* Fill in the first three, and zero the rest. */
struct jr_follower {
    const struct jr_catalogue *catalogue;
    const struct jr_history *history;
    struct jr_link_table links;

    /* The results: segments to replay, and the steps in which no thread worked for the path. */
    jr_segments segments;
    jr_steps steps;

    const struct jr_execution *execution;
    uint64_t now;                         /* all after this has been explained */
    const struct jr_past_task *left_task; /* the last whose start the path crossed */
    /* This task stands for another in the same queue, which had been there since that time. */
    const struct jr_past_task *stand_in;
    uint64_t stand_in_due;
    JR_ARRAY(struct jr_chain_entry) chain;
    uint32_t *places; /* by thread, that of its last entry, from 1 */
};

bool jr_follower_open(struct jr_follower *follower);
/* The segments become the caller's. */
jr_segments jr_follower_close(struct jr_follower *follower);

static inline const struct jr_thread *jr_follower_thread(const struct jr_follower *follower,
                                                         uint32_t id)
{
    return &follower->catalogue->threads.items[id];
}

static inline struct jr_chain_entry *jr_chain_last(const struct jr_follower *follower)
{
    return &follower->chain.items[follower->chain.count - 1];
}

/* Takes the fields up to `stays` of `entry`. Pointers to entries do not outlast this. */
void jr_chain_push(struct jr_follower *follower, struct jr_chain_entry entry, uint64_t acted_at);
void jr_chain_pop(struct jr_follower *follower);
/* Goes to a thread that set the last one going: back to its entry, or else in the last one's place.
 */
void jr_chain_move(struct jr_follower *follower, uint32_t thread, uint64_t acted_at,
                   enum jr_via via);
/* The length that the chain has on going back to what the thread did then; zero if it cannot. */
size_t jr_chain_return_length(const struct jr_follower *follower, uint32_t thread, uint64_t time);
/* The thread's entry if it is waiting for the last one right now, or NULL. */
const struct jr_chain_entry *jr_chain_waiter(const struct jr_follower *follower, uint32_t thread);

/* These explain the time from `start` until now, as far as the last entry reaches. */
void jr_chain_add_segment(struct jr_follower *follower, uint64_t start, uint32_t link,
                          enum jr_reason reason);
void jr_chain_add_step(struct jr_follower *follower, uint64_t start, uint32_t link,
                       enum jr_reason reason, const struct jr_action *action);
/* This puts the time down to the entry's wait. */
void jr_chain_add_waiting(struct jr_follower *follower, const struct jr_chain_entry *entry,
                          uint64_t start, enum jr_reason reason);
/* This is for time in which the last thread could run. A virtual one may have lacked a carrier. */
void jr_chain_add_running(struct jr_follower *follower, uint64_t start, enum jr_reason reason);
/* This is for time in which the last thread was needed, and did something else. */
void jr_chain_add_queueing(struct jr_follower *follower, uint64_t start, enum jr_via via,
                           uint32_t executor);

#endif
