/* Ticks: the CPU's counter where the kernel trusts it, otherwise the monotonic clock. */
#ifndef JR_AGENT_WRITER_CLOCK_H
#define JR_AGENT_WRITER_CLOCK_H

#include "format/event.h"

#include <time.h>

struct jr_clock {
    bool uses_counter;
    /* Brings a tick to a nanosecond or more, which keeps deltas short. */
    uint32_t shift;
    /* What the process's time namespace adds to the host's monotonic clock, modulo 2^64. */
    uint64_t namespace_offset;
};

extern struct jr_clock jr_clock __attribute__((visibility("hidden")));

/* Once in a process, before any tick is read. */
void jr_clock_choose(void);
/*
 * CLOCK_MONOTONIC gives the host's time, which other JVMs and the kernel's perf events share. For
 * a deadline, or to compare it with System.nanoTime, add `namespace_offset`.
 */
uint64_t jr_clock_ns(clockid_t clock);
/* For less than a second. */
void jr_clock_pause(uint64_t nanoseconds);
/* A CLOCK record of this moment. */
struct jr_event jr_clock_reading(void);
/* The ticks of a recent time on the monotonic clock. */
uint64_t jr_clock_ticks_at(uint64_t monotonic);
/* About how many ticks that time has. It spins for a moment to find out. */
uint64_t jr_clock_ticks_in(uint64_t nanoseconds);

static inline uint64_t jr_clock_counter(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc() >> jr_clock.shift;
#elif defined(__aarch64__)
    uint64_t count;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
    return count >> jr_clock.shift;
#else
#error "JRastro runs on x86-64 and AArch64"
#endif
}

static inline uint64_t jr_clock_ticks(void)
{
    return __builtin_expect(jr_clock.uses_counter, true) ? jr_clock_counter()
                                                         : jr_clock_ns(CLOCK_MONOTONIC);
}

#endif
