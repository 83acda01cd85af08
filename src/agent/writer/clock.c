#include "agent/writer/clock.h"

#include "agent/writer/host.h"
#include "base/array.h"
#include "base/units.h"

#include <stdlib.h>
#include <string.h>

#define CLOCK_SOURCE "/sys/devices/system/clocksource/clocksource0/current_clocksource"

enum {
    CALIBRATION_NS = 50000,
    FINE_CALIBRATION_NS = 200000,
    READING_ATTEMPTS = 4,
};

struct jr_clock jr_clock;
static struct jr_event first_reading;

uint64_t jr_clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * JR_SECOND + (uint64_t)now.tv_nsec -
           (clock == CLOCK_MONOTONIC ? jr_clock.namespace_offset : 0);
}

void jr_clock_pause(uint64_t nanoseconds)
{
    (void)nanosleep(&(struct timespec){.tv_nsec = (long)nanoseconds}, NULL);
}

/* The tightest of a few attempts, since the thread may lose its CPU during one. */
struct jr_event jr_clock_reading(void)
{
    struct jr_event best = {.kind = JR_EVENT_CLOCK};
    uint64_t best_width = UINT64_MAX;
    for (int32_t attempt = 0; attempt < READING_ATTEMPTS; attempt++) {
        const uint64_t before = jr_clock_ticks();
        const uint64_t wall = jr_clock_ns(CLOCK_REALTIME);
        const uint64_t monotonic = jr_clock_ns(CLOCK_MONOTONIC);
        const uint64_t after = jr_clock_ticks();
        if (after - before < best_width) {
            best_width = after - before;
            best.clock.ticks = jr_clock.uses_counter ? after - best_width / 4 : monotonic;
            best.clock.monotonic = monotonic;
            best.clock.wall = wall;
        }
    }
    return best;
}

/* Ticks a nanosecond, measured by spinning for that long. */
static double measure_rate(uint64_t nanoseconds)
{
    const struct jr_event first = jr_clock_reading();
    struct jr_event last = first;
    while (last.clock.monotonic - first.clock.monotonic < nanoseconds)
        last = jr_clock_reading();
    return (double)(last.clock.ticks - first.clock.ticks) /
           (double)(last.clock.monotonic - first.clock.monotonic);
}

uint64_t jr_clock_ticks_at(uint64_t monotonic)
{
    if (!jr_clock.uses_counter)
        return monotonic;
    const struct jr_event now = jr_clock_reading();
    const double rate = (double)(now.clock.ticks - first_reading.clock.ticks) /
                        (double)(now.clock.monotonic - first_reading.clock.monotonic);
    const double ago =
        (double)(now.clock.monotonic - JR_MIN(monotonic, now.clock.monotonic)) * rate;
    return now.clock.ticks - JR_MIN((uint64_t)ago, now.clock.ticks);
}

uint64_t jr_clock_ticks_in(uint64_t nanoseconds)
{
    return (uint64_t)((double)nanoseconds * measure_rate(FINE_CALIBRATION_NS));
}

/* The file's first line is `monotonic SECONDS NANOSECONDS`. */
static uint64_t read_namespace_offset(void)
{
    const struct jr_host_text line = jr_host_read("/proc/self/timens_offsets");
    char *rest = NULL;
    const int64_t seconds = strtoll(line.text + strcspn(line.text, " "), &rest, 10);
    return (uint64_t)seconds * JR_SECOND + strtoull(rest, NULL, 10);
}

void jr_clock_choose(void)
{
    jr_clock.namespace_offset = read_namespace_offset();
    const struct jr_host_text source = jr_host_read(CLOCK_SOURCE);
    jr_clock.uses_counter =
        strcmp(source.text, "tsc") == 0 || strcmp(source.text, "arch_sys_counter") == 0;
    if (!jr_clock.uses_counter)
        return;
    const double rate = measure_rate(CALIBRATION_NS);
    while (rate > (double)(UINT64_C(1) << jr_clock.shift))
        jr_clock.shift++;
    first_reading = jr_clock_reading();
}
