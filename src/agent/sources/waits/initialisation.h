#ifndef JR_AGENT_SOURCES_WAITS_INITIALISATION_H
#define JR_AGENT_SOURCES_WAITS_INITIALISATION_H

#include "agent/recording/state.h"

/* On the agent's thread: maps the Java id of each thread that awaits a class to its initialiser's.
 */
void jr_class_waits_add_holders(const struct jr_recording *recording, struct jr_map *holders);

#endif
