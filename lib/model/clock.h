/* From one JVM's ticks to the trace's time, in straight pieces between its clock readings. */
#ifndef JR_MODEL_CLOCK_H
#define JR_MODEL_CLOCK_H

#include "base/array.h"

struct jr_clock_piece {
    uint64_t ticks, monotonic, wall; /* as read */
    /* Set by jr_clock_fit, from the `time` that alignment gave each piece. */
    uint64_t time;
    uint64_t end_ticks;
    uint64_t scale; /* nanoseconds a tick, times 2^32 */
};

/* The scale at which a tick is a nanosecond. */
#define JR_UNIT_SCALE (UINT64_C(1) << 32)

typedef JR_ARRAY(struct jr_clock_piece) jr_clock;

/* Ignores a reading that does not move forward. False when out of memory. */
bool jr_clock_add(jr_clock *clock, uint64_t ticks, uint64_t monotonic, uint64_t wall);

/* Makes the clock of an input whose ticks are nanoseconds. False when out of memory. */
bool jr_clock_make_steady(jr_clock *clock, struct jr_clock_piece start, uint64_t last_ticks);

/* The last piece runs on at the whole run's rate, and ends before JR_MAX_TIME. */
void jr_clock_fit(jr_clock *clock);

/* The last piece that starts at or before `ticks`, or else the first. */
const struct jr_clock_piece *jr_clock_piece_at(const jr_clock *clock, uint64_t ticks);

/* For ticks within the piece. */
static inline uint64_t jr_piece_time(const struct jr_clock_piece *piece, uint64_t ticks)
{
    return piece->time + (uint64_t)((__uint128_t)(ticks - piece->ticks) * piece->scale >> 32);
}

/* These clamp what lies outside the clock's range. */
uint64_t jr_clock_time(const jr_clock *clock, uint64_t ticks);
uint64_t jr_clock_time_of_monotonic(const jr_clock *clock, uint64_t monotonic);

#endif
