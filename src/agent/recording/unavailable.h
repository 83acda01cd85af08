/* What this JVM cannot give. */
#ifndef JR_AGENT_RECORDING_UNAVAILABLE_H
#define JR_AGENT_RECORDING_UNAVAILABLE_H

#include "agent/recording/state.h"
#include "agent/writer/host.h"

/*
 * Warns of it, and lists it in the trace. Write the text as "WHAT (WHY)". Readers go by the group
 * and the extent alone: a gate on that group cannot pass unless the extent is a detail.
 */
static inline void jr_say_unavailable(struct jr_recording *recording, enum jr_group_id group,
                                      enum jr_extent extent, const char *text)
{
    jr_names_unavailable(&recording->names, group, extent, text);
    if (!recording->options.quiet)
        jr_warn("this JVM cannot give %s; recording the rest", text);
}

#endif
