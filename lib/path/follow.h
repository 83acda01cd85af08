/* Follows a path backwards through a history, and says which thread it is on at each time. */
#ifndef JR_PATH_FOLLOW_H
#define JR_PATH_FOLLOW_H

#include "path/chain.h"

/* Adds segments and steps to the follower's, which together tile the execution's time. */
void jr_follow(struct jr_follower *follower, const struct jr_execution *execution);

#endif
