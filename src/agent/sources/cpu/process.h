/* The whole process's CPU time, in parts. */
#ifndef JR_AGENT_SOURCES_CPU_PROCESS_H
#define JR_AGENT_SOURCES_CPU_PROCESS_H

#include "agent/recording/state.h"

/* The VM thread calls this around each pause in which it collects, alone or with workers. */
void jr_process_cpu_see_collection(const struct jr_recording *recording, bool begins);

#endif
