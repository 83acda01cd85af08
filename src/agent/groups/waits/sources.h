/* Parks, sleeps, wake-ups and virtual threads. */
#ifndef JR_AGENT_WAITS_SOURCES_H
#define JR_AGENT_WAITS_SOURCES_H

#define JR_WAIT_SOURCES(X) \
    X(virtual_threads)     \
    X(spawns)              \
    X(synchronizers)       \
    X(parks)               \
    X(sleeps)              \
    X(notifies)            \
    X(earlier_waits)       \
    X(sampler)

#endif
