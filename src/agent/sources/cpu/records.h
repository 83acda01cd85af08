/* Turns a thread's clock readings and context switches into records, and writes those in order. */
#ifndef JR_AGENT_SOURCES_CPU_RECORDS_H
#define JR_AGENT_SOURCES_CPU_RECORDS_H

#include "agent/sources/cpu/state.h"

void jr_cpu_add_reading(struct jr_cpu_poller *poller, struct jr_os_thread *thread, bool dropped);
/* `ready_ns` is the most that it can have waited for a CPU; see share_run_delay in records.c. */
void jr_cpu_add_switch(struct jr_cpu_poller *poller, struct jr_os_thread *thread, uint64_t ticks,
                       uint64_t ready_ns);
/* How long it has waited for a CPU since the last time that this was asked; zero if unknown. */
uint64_t jr_cpu_read_run_delay(struct jr_cpu_poller *poller, struct jr_os_thread *thread,
                               const struct jr_cpu_reading *now);
/* Adds the switches up to a reading, or returns false and adds none if some were lost. */
bool jr_cpu_add_switches(struct jr_cpu_poller *poller, struct jr_os_thread *thread,
                         const struct jr_cpu_reading *now);
/* A stream is in time order, and only what is earlier than `horizon` is known of every thread. */
void jr_cpu_write_records(struct jr_cpu_poller *poller, uint64_t horizon);

#endif
