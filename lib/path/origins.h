/* How a path goes to where work came from, and what it does if the trace does not show that. */
#ifndef JR_PATH_ORIGINS_H
#define JR_PATH_ORIGINS_H

#include "path/chain.h"

/* The JVM's own pollers and timers only pass on what came from outside, unless they run a task. */
bool jr_only_passes_on(const struct jr_follower *follower, uint32_t thread, uint64_t time);
bool jr_can_follow(const struct jr_follower *follower, uint32_t thread);
/* The last work for the request that the last entry follows, or NULL. */
const struct jr_interval *jr_last_own_work(const struct jr_follower *follower);
/* Whether the path is in a request's first thread, at a time when that had yet to take it up. */
bool jr_is_before_request(const struct jr_follower *follower);
/* The trace does not show what came before, so the time goes back to the thread that waited. */
void jr_give_up(struct jr_follower *follower, enum jr_reason reason);
/* Goes on in the thread that gave the last one its work. False if the path had to give up. */
bool jr_go_to_origin(struct jr_follower *follower, uint32_t origin, uint64_t time, enum jr_via via);

#endif
