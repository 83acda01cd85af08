#ifndef JR_AGENT_SOURCES_VM_GC_H
#define JR_AGENT_SOURCES_VM_GC_H

#include "agent/recording/state.h"

/*
 * Counts the starts and ends of the collector's pauses, so it is odd during one. It does so whether
 * or not the group `gc` is recorded. NULL if the JVM does not report them.
 */
static inline _Atomic uint32_t *jr_gc_pause_edges(const struct jr_recording *recording)
{
    return jr_source_state(recording, JR_SOURCE_pauses);
}

#endif
