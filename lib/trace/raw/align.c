#include "trace/raw/align.h"

#include "format/limits.h"

/* A drift shows only between two readings, and a JVM that died at once has one. */
static bool ensure_second_reading(struct jr_recording *recording)
{
    const struct jr_clock_piece first = *recording->clock.items;
    return recording->clock.count > 1 || recording->correction.drift == 0 ||
           jr_clock_add(&recording->clock, first.ticks + JR_SECOND, first.monotonic + JR_SECOND,
                        first.wall + JR_SECOND);
}

static bool place(struct jr_recording *recording, __int128_t origin, struct jr_jvm *jvm)
{
    for (size_t i = 0; i < recording->clock.count; i++) {
        struct jr_clock_piece *piece = &recording->clock.items[i];
        const __int128_t time =
            jr_correct(&recording->correction, piece->monotonic + recording->wall_offset) - origin;
        if (time >= JR_MAX_TIME)
            return false;
        piece->time = (uint64_t)JR_MAX(time, 0);
    }
    jr_clock_fit(&recording->clock);

    uint64_t last_ticks = recording->last_ticks;
    for (size_t i = 0; i < recording->streams.count; i++)
        last_ticks = JR_MAX(last_ticks, recording->streams.items[i].last_ticks);
    const struct jr_clock_piece *first = recording->clock.items;
    jvm->start = first->time;
    jvm->wall = first->wall;
    jvm->monotonic = first->monotonic;
    jvm->clock_shift = (int64_t)(origin + first->time - jr_recording_start(recording));
    jvm->end = jr_clock_time(&recording->clock, last_ticks);
    return true;
}

bool jr_align(jr_recordings *recordings, struct jr_catalogue *catalogue, __int128_t *origin,
              struct jr_error *error)
{
    for (size_t i = 0; i < recordings->count; i++) {
        const struct jr_recording *recording = &recordings->items[i];
        const __int128_t start = jr_correct(&recording->correction, jr_recording_start(recording));
        *origin = i == 0 ? start : JR_MIN(*origin, start);
    }
    catalogue->start = UINT64_MAX;
    catalogue->end = 0;
    for (size_t i = 0; i < recordings->count; i++) {
        struct jr_recording *recording = &recordings->items[i];
        struct jr_jvm *jvm = &catalogue->jvms.items[recording->jvm];
        if (!ensure_second_reading(recording))
            return jr_fail_memory(error);
        if (!place(recording, *origin, jvm))
            return jr_fail(error, JR_ERROR_LIMIT,
                           "%s: its clock is over 73 years from the trace's start; leave it out",
                           recording->names.path);
        catalogue->start =
            JR_MIN(catalogue->start, jr_clock_time(&recording->clock, recording->first_ticks));
        catalogue->end = JR_MAX(catalogue->end, jvm->end);
    }
    catalogue->start = JR_MIN(catalogue->start, catalogue->end);
    return true;
}
