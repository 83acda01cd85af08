/* For loops that poll. */
#ifndef JR_ATTACH_DEADLINE_H
#define JR_ATTACH_DEADLINE_H

#include "base/units.h"

#include <time.h>

static const struct timespec poll_interval = {.tv_nsec = 10 * JR_MILLISECOND};

static inline uint64_t monotonic_now(void)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * JR_SECOND + (uint64_t)now.tv_nsec;
}

/* Sleeps for one interval; false, at once, if the deadline has passed. */
static inline bool pause_before(uint64_t deadline)
{
    if (monotonic_now() >= deadline)
        return false;
    (void)nanosleep(&poll_interval, NULL);
    return true;
}

#endif
