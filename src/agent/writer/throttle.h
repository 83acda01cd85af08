/* Which methods have proved tiny and hot. sources/calls/throttling.c acts on that. */
#ifndef JR_AGENT_WRITER_THROTTLE_H
#define JR_AGENT_WRITER_THROTTLE_H

#include "agent/writer/clock.h"
#include "base/units.h"
#include "format/limits.h"

#include <stdatomic.h>

enum {
    JR_TINY_CALL_NS = 5000,
    JR_HOT_CALLS = 2000,
    JR_HOT_WITHIN_MS = 1000,
};

/* A method's gate is one of these, or else the number of its counter. */
enum {
    JR_GATE_OPEN,
    JR_GATE_UNCOUNTED,
    /* It has proved tiny and hot, and its next call closes the gate. */
    JR_GATE_DUE,
    JR_GATE_CLOSING,
    /* It is due, but no counter is left, so its calls stay recorded. */
    JR_GATE_KEPT_OPEN,
};

/* Threads may lose each other's counts, which only delays the verdict. */
struct jr_heat {
    _Atomic uint16_t gate;
    _Atomic uint16_t tiny_calls;
    _Atomic uint32_t since_ms;
};

/* Only the pages of the methods that exist are ever touched. */
struct jr_throttle {
    uint64_t tiny_ticks;
    struct jr_heat heat[JR_MAX_METHODS + 1];
};

/* These take NULL for a recording that is not throttled. */

static inline uint16_t jr_throttle_gate(const struct jr_throttle *throttle, uint32_t method)
{
    return throttle != NULL && method <= JR_MAX_METHODS ? throttle->heat[method].gate
                                                        : JR_GATE_OPEN;
}

static inline void jr_throttle_see_call(struct jr_throttle *throttle, uint32_t method,
                                        uint64_t ticks)
{
    if (throttle == NULL || ticks >= throttle->tiny_ticks || method > JR_MAX_METHODS)
        return;
    struct jr_heat *heat = &throttle->heat[method];
    const uint32_t calls = atomic_load_explicit(&heat->tiny_calls, memory_order_relaxed) + 1U;
    atomic_store_explicit(&heat->tiny_calls, (uint16_t)(calls % JR_HOT_CALLS),
                          memory_order_relaxed);
    if (calls != 1 && calls != JR_HOT_CALLS)
        return;
    const uint32_t now_ms = (uint32_t)(jr_clock_ns(CLOCK_MONOTONIC) / JR_MILLISECOND);
    uint16_t open = JR_GATE_OPEN;
    if (calls == 1)
        heat->since_ms = now_ms;
    else if (now_ms - heat->since_ms <= JR_HOT_WITHIN_MS)
        (void)atomic_compare_exchange_strong(&heat->gate, &open, JR_GATE_DUE);
}

#endif
