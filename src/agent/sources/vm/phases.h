/* The phases of class initialisation, from the JVM's log. These do nothing while it is off. */
#ifndef JR_AGENT_SOURCES_VM_PHASES_H
#define JR_AGENT_SOURCES_VM_PHASES_H

#include "format/values.h"

#include <stdint.h>

/* Reads the log, which nothing else does once a trace is full. */
void jr_phases_catch_up(void);
/* The log does not tell when or how an initialiser ends, so the thread that ran it does. */
void jr_phases_end_initialiser(uint32_t class_name, enum jr_outcome outcome);

#endif
