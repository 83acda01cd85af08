/* What the kernel can tell of how one of this process's threads is scheduled. */
#ifndef JR_AGENT_SOURCES_CPU_KERNEL_H
#define JR_AGENT_SOURCES_CPU_KERNEL_H

#include "format/values.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* The id of its CPU clock, made as in pthread_getcpuclockid. */
clockid_t jr_kernel_cpu_clock(pid_t tid);
/* Its CPU time. False once it has exited. */
bool jr_kernel_cpu_time(pid_t tid, uint64_t *nanoseconds);
/* The sum of its finished waits for a CPU. This holds a descriptor for a moment. */
bool jr_kernel_run_delay(pid_t tid, uint64_t *nanoseconds);

/* The kernel's buffer of a thread's context switches. It holds locked memory, but no descriptor. */
struct jr_switches {
    struct perf_event_mmap_page *header; /* NULL while it is closed */
    size_t size;                         /* with the header's page */
};

struct jr_switch {
    uint64_t monotonic;
    enum jr_cpu_switch how;
};

enum jr_switches_read {
    JR_SWITCHES_ONE,
    JR_SWITCHES_NONE,
    JR_SWITCHES_OVERFLOWED
};

/* The locked memory that all buffers together may take. */
size_t jr_switches_budget(void);
size_t jr_switches_size(size_t data_pages);

/* Why the kernel gives no switches, and whether it may later. */
struct jr_refusal {
    const char *cause;
    bool is_final;
};

/* `data_pages` is a power of two. On success there is no cause. */
struct jr_refusal jr_switches_open(struct jr_switches *switches, pid_t tid, size_t data_pages);
bool jr_switches_are_empty(const struct jr_switches *switches);
/* Whether a quarter of the buffer is unread. */
bool jr_switches_are_filling(const struct jr_switches *switches);
/* Takes the next switch, unless it is later than `until`. */
enum jr_switches_read jr_switches_take(struct jr_switches *switches, uint64_t until,
                                       struct jr_switch *next);
void jr_switches_close(struct jr_switches *switches);

#endif
