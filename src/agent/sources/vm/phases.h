/* The phases of class initialisation, from the JVM's log. */
#ifndef JR_AGENT_SOURCES_VM_PHASES_H
#define JR_AGENT_SOURCES_VM_PHASES_H

#include "agent/recording/state.h"

/* The log does not tell when or how an initialiser ends, so the thread that ran it does. */
void jr_phases_end_initialiser(struct jr_recording *recording, uint32_t class_name,
                               enum jr_outcome outcome);

#endif
