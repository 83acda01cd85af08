/* The threads that want a CPU share a host's CPUs equally. */
#ifndef JR_GAINS_CPUS_H
#define JR_GAINS_CPUS_H

#include <stdint.h>

/* Work is counted in so many parts of a nanosecond, so that rounding moves no time. */
enum {
    JR_WORK_UNIT = 256
};

struct jr_cpu_clock {
    uint64_t time;
    /* A thread that had wanted a CPU all along would have done this much work by `time`. */
    uint64_t work;
    uint32_t cpus, working;
};

static inline void jr_cpu_clock_advance(struct jr_cpu_clock *clock, uint64_t time)
{
    const uint64_t work = (time - clock->time) * JR_WORK_UNIT;
    clock->work += clock->working <= clock->cpus
                       ? work
                       : (uint64_t)((unsigned __int128)work * clock->cpus / clock->working);
    clock->time = time;
}

/* The result is when the clock reaches `work`, if no thread starts or stops until then. */
static inline uint64_t jr_cpu_clock_time_of(const struct jr_cpu_clock *clock, uint64_t work)
{
    const uint64_t left = work > clock->work ? work - clock->work : 0;
    if (clock->working <= clock->cpus)
        return clock->time + (left + JR_WORK_UNIT - 1) / JR_WORK_UNIT;
    const uint64_t divisor = (uint64_t)clock->cpus * JR_WORK_UNIT;
    return clock->time +
           (uint64_t)(((unsigned __int128)left * clock->working + divisor - 1) / divisor);
}

#endif
