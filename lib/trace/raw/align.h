/* Puts the clocks of all recordings on one timeline. */
#ifndef JR_TRACE_RAW_ALIGN_H
#define JR_TRACE_RAW_ALIGN_H

#include "trace/raw/recording.h"

/* Its wall time at its start, uncorrected. */
static inline __int128_t jr_recording_start(const struct jr_recording *recording)
{
    return recording->clock.items->monotonic + recording->wall_offset;
}

/*
 * Fits every clock by its wall offset and correction, and sets the start and end of each JVM and
 * of the trace. `origin` gets the corrected wall time of the trace's zero.
 */
bool jr_align(jr_recordings *recordings, struct jr_catalogue *catalogue, __int128_t *origin,
              struct jr_error *error);

#endif
