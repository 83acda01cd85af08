#ifndef JR_AGENT_SOURCES_VM_SAFEPOINTS_H
#define JR_AGENT_SOURCES_VM_SAFEPOINTS_H

#include "agent/recording/state.h"

/* From inside a collector's pause, at its start and at its end. */
void jr_safepoints_see_collection(struct jr_recording *recording, bool starts);
/* Before and after the one thread that does so asks for a stack that needs a safepoint. */
void jr_safepoints_see_stack_request(struct jr_recording *recording, bool starts);

#endif
