/*
 * Where a thread is, after each so much of its CPU time. The kernel takes these samples through a
 * perf event or, where there is none, a timer's signal. Only the sampler's thread uses any of this.
 */
#ifndef JR_AGENT_SOURCES_SAMPLES_POINTER_H
#define JR_AGENT_SOURCES_SAMPLES_POINTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    /* So many threads can have their pointers sampled at a time. */
    JR_POINTER_CHANNELS = 64,
    /* A channel keeps only so many samples, the latest. */
    JR_POINTERS_KEPT = 16,
};

/* The instruction pointer, and the top of the stack, which holds the way back to a caller. */
struct jr_pointer {
    uint64_t address;
    uint64_t stack[24];
    /* A timer is looked at only at the kernel's ticks, so one sample may stand for more periods. */
    uint32_t missed_periods;
};

/* A way to take the samples. Each has JR_POINTER_CHANNELS channels, which are numbered from 0. */
struct jr_pointer_method {
    /* Returns NULL, or why this process cannot use it. */
    const char *(*check)(void);
    bool (*open)(size_t channel, pid_t tid, uint64_t period_ns);
    /* Copies the samples that are new, oldest first, and returns their number. */
    size_t (*read)(size_t channel, struct jr_pointer samples[JR_POINTERS_KEPT]);
    void (*close)(size_t channel);
};

extern const struct jr_pointer_method jr_pointers_by_perf, jr_pointers_by_timer;

#endif
