#include "tools/common/progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static const double quiet_seconds = 0.5;
static const double seconds_between_lines = 0.2;

static struct {
    const char *pass;
    double pass_start, first_fraction, fraction;
    double next_line;
    bool shown;
} line;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

void progress_show(const char *pass, double fraction, uint64_t calls)
{
    const double time = now();
    if (line.pass == NULL)
        line.next_line = time + quiet_seconds;
    if (pass != line.pass || fraction < line.fraction) {
        line.pass = pass;
        line.pass_start = time;
        line.first_fraction = fraction;
    }
    line.fraction = fraction;
    if (time < line.next_line || fraction <= line.first_fraction)
        return;
    line.next_line = time + seconds_between_lines;
    if (isatty(STDERR_FILENO) != 1)
        return;
    const double elapsed = time - line.pass_start;
    (void)fprintf(stderr, "\r%s: %3.0f%%, %.1f million calls/s, %.0f s left\033[K", pass,
                  100 * fraction, (double)calls / elapsed / 1e6,
                  elapsed * (1 - fraction) / (fraction - line.first_fraction));
    line.shown = true;
}

void progress_clear(void)
{
    if (line.shown)
        (void)fputs("\r\033[K", stderr);
    line.shown = false;
}
