/*
 * Follows OS threads from the agent's thread, each by its context switches where it can have them
 * and otherwise by its CPU clock. docs/time.md says when each is used.
 */
#ifndef JR_AGENT_SOURCES_CPU_POLL_H
#define JR_AGENT_SOURCES_CPU_POLL_H

#include "agent/sources/cpu/state.h"

/* False once the thread has exited. */
bool jr_cpu_read(pid_t tid, struct jr_cpu_reading *reading);

/* Writes what has happened up to this call's start; the last poll writes everything. */
void jr_cpu_poll(struct jr_cpu_poller *poller, bool is_last);
void jr_cpu_poller_free(struct jr_cpu_poller *poller);

#endif
