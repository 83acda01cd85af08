/* Puts the clocks of all JVMs on one timeline, whose zero is the start of the earliest JVM. */
#ifndef JR_TRACE_CLOCKS_ALIGN_H
#define JR_TRACE_CLOCKS_ALIGN_H

#include "model/catalogue.h"
#include "model/clock.h"

/* A wall time t stands for t + shift + drift * (t - pivot). */
struct jr_correction {
    __int128_t shift, pivot;
    double drift;
};

static inline __int128_t jr_correct(const struct jr_correction *correction, __int128_t time)
{
    return time + correction->shift +
           (__int128_t)(correction->drift * (double)(time - correction->pivot));
}

struct jr_jvm_clock {
    /* These come from the JVM's importer, which owns the clock and converts its times with it. */
    uint32_t jvm;
    const char *path; /* for messages */
    jr_clock *clock;
    /* The stretch that the input holds. The first is zero unless it was cut to a window. */
    uint64_t first_ticks, last_ticks;

    /* From its monotonic clock to its host's wall time, and from there to the trace's. */
    __int128_t wall_offset;
    struct jr_correction correction;
    /* The same for all JVMs on one machine; from 0. */
    uint32_t host;
};

/* In the order of the catalogue's JVMs, so JVM 1 has item 0. */
typedef JR_ARRAY(struct jr_jvm_clock) jr_jvm_clocks;

/* The JVM's wall time at its start, uncorrected. */
static inline __int128_t jr_wall_start(const struct jr_jvm_clock *timing)
{
    return timing->clock->items->monotonic + timing->wall_offset;
}

/*
 * Fits every clock by its wall offset and correction, and sets the start and end of each JVM and
 * of the trace. `origin` gets the corrected wall time of the trace's zero.
 */
bool jr_align(const jr_jvm_clocks *clocks, struct jr_catalogue *catalogue, __int128_t *origin,
              struct jr_error *error);

#endif
