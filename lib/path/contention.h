/* The one rule that tells contention from a dependency. */
#ifndef JR_PATH_CONTENTION_H
#define JR_PATH_CONTENTION_H

#include "path/history.h"

/*
 * In contention another thread had something that the waiter needed, such as a lock or a permit, or
 * worked for another request; and what it did before the wait is none of the waiter's business. In
 * a dependency the other thread made a result, so all that led up to that counts.
 */
bool jr_wait_is_contention(const struct jr_catalogue *catalogue, const struct jr_history *history,
                           const struct jr_past_wait *wait);

/*
 * A program stops a background thread with a flag, which no trace shows, and then awaits its end.
 * This says whether a wait looks like that: the waker's work, which had gone on since `since` or
 * later, ended within a moment, or within one more of its sleeps. Such a wait is no dependency.
 */
bool jr_wait_may_follow_a_stop(const struct jr_catalogue *catalogue,
                               const struct jr_history *history, const struct jr_past_wait *wait,
                               uint64_t since);

#endif
