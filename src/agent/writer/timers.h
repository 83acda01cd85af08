/*
 * Times the calls, spans and requests that may trigger a snapshot. The program's threads start and
 * stop timers, with no lock, and the agent's thread marks those that have run past the limit.
 */
#ifndef JR_AGENT_WRITER_TIMERS_H
#define JR_AGENT_WRITER_TIMERS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    /* A deeper call lies inside one that is timed, and that is no shorter. */
    JR_TIMED_DEPTHS = 32,
    JR_TIMER_TICK_BITS = 56,
    JR_TIMER_MARKS = 256,
};

/* Zero while it is stopped. Otherwise the low bits of its start in ticks, and above them a mark. */
typedef _Atomic uint64_t jr_timer;

struct jr_timers {
    uint64_t limit_ticks;
    /* How many have stopped past the limit before they could be marked. */
    _Atomic uint32_t missed;
    /* How many that have each mark are still running. */
    _Atomic int32_t running[JR_TIMER_MARKS];
    /* When one last stopped past the limit. */
    _Atomic uint64_t last_stop;
};

static inline uint64_t jr_timer_ticks(uint64_t word)
{
    return word & ((UINT64_C(1) << JR_TIMER_TICK_BITS) - 1);
}

static inline uint32_t jr_timer_mark(uint64_t word)
{
    return (uint32_t)(word >> JR_TIMER_TICK_BITS);
}

/* Zero for one that was started after `now` was read. */
static inline uint64_t jr_timer_age(uint64_t word, uint64_t now)
{
    const uint64_t age = jr_timer_ticks(now - word);
    return age >> (JR_TIMER_TICK_BITS - 1) == 0 ? age : 0;
}

static inline void jr_timer_start(jr_timer *timer, uint64_t ticks)
{
    atomic_store_explicit(timer, jr_timer_ticks(ticks) | 1, memory_order_release);
}

/* False if it was not running. */
static inline bool jr_timer_stop(struct jr_timers *timers, jr_timer *timer, uint64_t now)
{
    const uint64_t word = atomic_exchange(timer, 0);
    if (word == 0 || (jr_timer_mark(word) == 0 && jr_timer_age(word, now) < timers->limit_ticks))
        return word != 0;
    timers->last_stop = now;
    if (jr_timer_mark(word) == 0)
        timers->missed++;
    else
        timers->running[jr_timer_mark(word)]--;
    return true;
}

#endif
