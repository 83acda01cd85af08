/* Turns the options for recording less into what streams go by. */
#include "agent/recording/recording.h"
#include "agent/writer/clock.h"
#include "agent/writer/throttle.h"
#include "base/units.h"

#define CALIBRATION_NS (200 * JR_MICROSECOND)
/* A call near the minimum is left to the reader, which knows the clock's rate better. */
#define SURELY_SHORTER 0.99

static bool set_modes(struct jr_recording *recording, jvmtiEnv *jvmti)
{
    (void)jvmti;
    const struct jr_options *options = &recording->options;
    struct jr_modes *modes = &recording->store.modes;
    const double rate =
        options->min_duration != 0 || options->throttle ? jr_clock_rate(CALIBRATION_NS) : 0;
    modes->ring_size = options->ring;
    modes->min_ticks = (uint64_t)((double)options->min_duration * rate * SURELY_SHORTER);
    recording->store.status->overwrites = modes->ring_size != 0 || modes->min_ticks != 0;
    if (options->throttle)
        modes->throttle = jr_throttle_create(&recording->names, (uint64_t)(JR_TINY_CALL_NS * rate));
    return !options->throttle || modes->throttle != NULL;
}

const struct jr_source jr_source_modes = {
    .name = "throttling",
    .load = set_modes,
};
