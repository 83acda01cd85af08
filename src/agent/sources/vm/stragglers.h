/*
 * Which thread holds a safepoint up. The JVM's counters show that a safepoint has begun, and at
 * each tick until it is reached, the threads that have yet to stop are still in Java or in the JVM.
 */
#ifndef JR_AGENT_SOURCES_VM_STRAGGLERS_H
#define JR_AGENT_SOURCES_VM_STRAGGLERS_H

#include "agent/recording/thread.h"

enum {
    JR_MOST_STRAGGLERS = 16,
    JR_SIGHTINGS = 8,
};

/* A thread that had not stopped, at each look between these two times. */
struct jr_straggler {
    uint64_t java_id, from, until;
};

/* Zero it, and set the two counters. */
struct jr_stragglers {
    const uint8_t *safepoints, *reach_time;
    uint64_t last_safepoints, last_reach_time;
    /* Platform threads, by Java id. */
    uint64_t running[JR_MOST_STRAGGLERS];
    size_t running_count;
    uint64_t first_look;
    /* One for each of the latest safepoints. */
    struct jr_straggler sightings[JR_SIGHTINGS];
};

/* At each tick. It changes only `sightings` under the mutex, which it takes itself. */
void jr_stragglers_look(struct jr_stragglers *stragglers, struct jr_threads *threads,
                        pthread_mutex_t *mutex);
/* The Java id of a thread that ran for most of the time in which a safepoint was reached, or 0. */
uint64_t jr_stragglers_find(const struct jr_stragglers *stragglers, uint64_t start,
                            uint64_t reach_ns);

#endif
