#include "trace/raw/align.h"

#include "format/limits.h"

/*
 * JVMs of one boot share its monotonic clock, so the earliest one's wall time places them all,
 * and no later step of the wall clock moves anything.
 */
static __int128_t wall_offset(const jr_recordings *recordings, const struct jr_catalogue *catalogue,
                              const struct jr_recording *recording)
{
    const struct jr_jvm *jvm = &catalogue->jvms.items[recording->jvm];
    const struct jr_clock_piece *first = recording->clock.items;
    for (size_t i = 0; jvm->boot != 0 && i < recordings->count; i++) {
        const struct jr_recording *other = &recordings->items[i];
        if (catalogue->jvms.items[other->jvm].boot == jvm->boot &&
            other->clock.items->monotonic < first->monotonic)
            first = other->clock.items;
    }
    return (__int128_t)first->wall - first->monotonic;
}

static bool place(struct jr_recording *recording, __int128_t offset, struct jr_jvm *jvm)
{
    for (size_t i = 0; i < recording->clock.count; i++) {
        const __int128_t time = recording->clock.items[i].monotonic + offset;
        if (time >= JR_MAX_TIME)
            return false;
        recording->clock.items[i].time = (uint64_t)time;
    }
    jr_clock_fit(&recording->clock);

    uint64_t last_ticks = recording->last_ticks;
    for (size_t i = 0; i < recording->streams.count; i++)
        last_ticks = JR_MAX(last_ticks, recording->streams.items[i].last_ticks);
    const struct jr_clock_piece *first = recording->clock.items;
    jvm->start = first->time;
    jvm->wall = first->wall;
    jvm->monotonic = first->monotonic;
    jvm->end = jr_clock_time(&recording->clock, last_ticks);
    return true;
}

bool jr_align(jr_recordings *recordings, struct jr_catalogue *catalogue, struct jr_error *error)
{
    __int128_t origin = 0;
    for (size_t i = 0; i < recordings->count; i++) {
        const struct jr_recording *recording = &recordings->items[i];
        const __int128_t start =
            recording->clock.items->monotonic + wall_offset(recordings, catalogue, recording);
        origin = i == 0 ? start : JR_MIN(origin, start);
    }
    catalogue->end = 0;
    for (size_t i = 0; i < recordings->count; i++) {
        struct jr_recording *recording = &recordings->items[i];
        struct jr_jvm *jvm = &catalogue->jvms.items[recording->jvm];
        if (!place(recording, wall_offset(recordings, catalogue, recording) - origin, jvm))
            return jr_fail(error, JR_ERROR_LIMIT,
                           "%s: its clock is over 73 years from the trace's start; leave it out",
                           recording->names.path);
        catalogue->end = JR_MAX(catalogue->end, jvm->end);
    }
    return true;
}
