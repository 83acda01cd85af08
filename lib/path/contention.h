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

#endif
