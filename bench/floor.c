/* Prints the nanoseconds that two bare clock reads take: the least that timing a call can cost. */
#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum {
    PAIRS = 20000000
};

static inline void read_counter(void)
{
#if defined(__x86_64__)
    __asm__ volatile("rdtsc" ::: "rax", "rdx");
#else
    __asm__ volatile("mrs x0, cntvct_el0" ::: "x0");
#endif
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

int main(void)
{
    const double start = now();
    for (uint32_t i = 0; i < PAIRS; i++) {
        read_counter();
        read_counter();
    }
    printf("%.2f\n", (now() - start) / PAIRS);
    return 0;
}
