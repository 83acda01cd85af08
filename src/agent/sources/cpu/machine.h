/* What keeps a process from the CPUs besides its own threads: other processes, and a quota. */
#ifndef JR_AGENT_SOURCES_CPU_MACHINE_H
#define JR_AGENT_SOURCES_CPU_MACHINE_H

#include <stdint.h>

struct jr_idle_time {
    /* Those that the process may run on; zero if the kernel does not tell. */
    uint32_t cpus;
    /* Of all those, since the machine started. */
    uint64_t idle_ns;
};

struct jr_idle_time jr_machine_idle_time(void);

/* The cpu.stat of the nearest control group that has a quota, to be freed. NULL if none has. */
char *jr_machine_find_quota(void);
/* How long that quota has held threads back in all, summed over the CPUs. Zero on a failure. */
uint64_t jr_machine_throttled_ns(const char *path);

#endif
