/* How a path crosses a wait, into the thread that ended it. */
#ifndef JR_PATH_WAKERS_H
#define JR_PATH_WAKERS_H

#include "path/chain.h"

/* The present lies in this wait of the last thread. The path goes no further back than `start`. */
void jr_enter_wait(struct jr_follower *follower, const struct jr_past_wait *wait, uint64_t start);
/* The work waited, though no thread did. Before that, it was in the thread of the wait. */
void jr_enter_suspension(struct jr_follower *follower, struct jr_past_wait wait);
/* Goes on with the last entry, whose work is suspended. */
void jr_leave_suspension(struct jr_follower *follower);

#endif
