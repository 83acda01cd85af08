/*
 * Which methods have proved tiny and hot. Their probes record nothing from then on, and unprobe.c
 * takes them out.
 */
#ifndef JR_AGENT_WRITER_THROTTLE_H
#define JR_AGENT_WRITER_THROTTLE_H

#include "format/limits.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

struct jr_names;

/* Threads may lose each other's counts, which only delays the verdict. */
struct jr_heat {
    _Atomic uint32_t tiny_calls;
    _Atomic uint32_t since_ms;
    /* Calls since it was throttled, in units of JR_IDLE_CALL_UNIT, until its class is rewritten. */
    _Atomic uint32_t idle_calls;
    _Atomic uint32_t class_key;
};

/* Only the pages of the methods that exist are ever touched. */
struct jr_throttle {
    struct jr_names *names;
    uint64_t tiny_ticks;
    _Atomic uint32_t last_method;
    atomic_bool throttled[JR_MAX_METHODS + 1];
    struct jr_heat heat[JR_MAX_METHODS + 1];
};

enum {
    JR_TINY_CALL_NS = 5000,
    /* A prime, so that sampling seldom keeps step with a loop. */
    JR_IDLE_CALL_UNIT = 1021,
};

/* For free(); NULL when out of memory. */
struct jr_throttle *jr_throttle_create(struct jr_names *names, uint64_t tiny_ticks);
/* Two classes may share a key, which at worst has one rewritten for nothing. */
uint32_t jr_throttle_class_key(const char *class_name);
/* Notes a method's class, and says whether the method is still to have probes. */
bool jr_throttle_admit(struct jr_throttle *throttle, uint32_t method, const char *class_name);
/* True for the one call that gets the method throttled. */
bool jr_throttle_count_tiny(struct jr_throttle *throttle, uint32_t method);

/* These two take NULL for a recording that is not throttled. */

static inline bool jr_throttle_has(const struct jr_throttle *throttle, uint32_t method)
{
    return throttle != NULL &&
           atomic_load_explicit(&throttle->throttled[method], memory_order_relaxed);
}

static inline bool jr_throttle_count(struct jr_throttle *throttle, uint32_t method, uint64_t ticks)
{
    return throttle != NULL && ticks < throttle->tiny_ticks &&
           jr_throttle_count_tiny(throttle, method);
}

#endif
