/*
 * How often a method, or a pair of caller and method, is open in a thread, so that recursion can
 * count once. Calls come in long runs of one thread, so the count of the latest thread is kept at
 * hand, and those of the others are set aside in a map that holds open calls only.
 */
#ifndef JR_REPORT_NESTING_H
#define JR_REPORT_NESTING_H

#include "base/error.h"
#include "base/map.h"

struct jr_nesting {
    uint32_t thread;
    uint32_t open;
};

/* Makes `open` the count of this thread. `id` tells apart the nestings that share the map. */
void jr_nesting_turn_to(struct jr_nesting *nesting, uint32_t thread, uint32_t id,
                        struct jr_map *aside, struct jr_error *error);

#endif
