#include "trace/clocks/align.h"

#include "format/limits.h"

/* A drift shows only between two readings, and a JVM that died at once has one. */
static bool ensure_second_reading(const struct jr_jvm_clock *timing)
{
    const struct jr_clock_piece first = *timing->clock->items;
    return timing->clock->count > 1 || timing->correction.drift == 0 ||
           jr_clock_add(timing->clock, first.ticks + JR_SECOND, first.monotonic + JR_SECOND,
                        first.wall + JR_SECOND);
}

static bool place(const struct jr_jvm_clock *timing, __int128_t origin, struct jr_jvm *jvm)
{
    for (size_t i = 0; i < timing->clock->count; i++) {
        struct jr_clock_piece *piece = &timing->clock->items[i];
        const __int128_t time =
            jr_correct(&timing->correction, piece->monotonic + timing->wall_offset) - origin;
        if (time >= JR_MAX_TIME)
            return false;
        piece->time = (uint64_t)JR_MAX(time, 0);
    }
    jr_clock_fit(timing->clock);

    const struct jr_clock_piece *first = timing->clock->items;
    jvm->start = first->time;
    jvm->wall = first->wall;
    jvm->monotonic = first->monotonic;
    jvm->clock_shift = (int64_t)(origin + first->time - jr_wall_start(timing));
    jvm->end = jr_clock_time(timing->clock, timing->last_ticks);
    return true;
}

bool jr_align(const jr_jvm_clocks *clocks, struct jr_catalogue *catalogue, __int128_t *origin,
              struct jr_error *error)
{
    for (size_t i = 0; i < clocks->count; i++) {
        const struct jr_jvm_clock *timing = &clocks->items[i];
        const __int128_t start = jr_correct(&timing->correction, jr_wall_start(timing));
        *origin = i == 0 ? start : JR_MIN(*origin, start);
    }
    catalogue->start = UINT64_MAX;
    catalogue->end = 0;
    for (size_t i = 0; i < clocks->count; i++) {
        const struct jr_jvm_clock *timing = &clocks->items[i];
        struct jr_jvm *jvm = &catalogue->jvms.items[timing->jvm];
        if (!ensure_second_reading(timing))
            return jr_fail_memory(error);
        if (!place(timing, *origin, jvm))
            return jr_fail(error, JR_ERROR_LIMIT,
                           "%s: its clock is over 73 years from the trace's start; leave it out",
                           timing->path);
        catalogue->start =
            JR_MIN(catalogue->start, jr_clock_time(timing->clock, timing->first_ticks));
        catalogue->end = JR_MAX(catalogue->end, jvm->end);
    }
    catalogue->start = JR_MIN(catalogue->start, catalogue->end);
    return true;
}
