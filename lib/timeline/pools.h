/* The order of threads in a picture: by JVM, with the threads of a pool together. */
#ifndef JR_TIMELINE_POOLS_H
#define JR_TIMELINE_POOLS_H

#include "model/catalogue.h"

/* Threads of a JVM are one pool if their names differ only in a number at the end. */
struct jr_pool_member {
    uint32_t thread;
    uint32_t pool; /* its earliest thread */
};

/* The length of the part of a thread's label that names its pool. */
size_t jr_pool_name_length(const char *label);

/*
 * Sets each `pool`, and sorts: the JVM's service threads last, pools by their earliest thread, and
 * a pool's threads by their numbers.
 */
void jr_pools_sort(struct jr_pool_member *members, size_t count,
                   const struct jr_catalogue *catalogue);

/*
 * For threads in that order: how many bytes each name loses at its start, which are the words that
 * it shares with a neighbour's and does not need to be told apart. False when out of memory.
 */
bool jr_shorten_names(const struct jr_catalogue *catalogue, const struct jr_pool_member *members,
                      size_t count, size_t *cuts);

#endif
