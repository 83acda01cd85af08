/*
 * What follows `=` in -agentpath. It has three forms: NAME=VALUE items between commas,
 * jrastro-record's session=FILE, and the EVENTS_FILE,METHODS_FILE of docs/jrastro-2006.md.
 */
#ifndef JR_AGENT_OPTIONS_OPTION_STRING_H
#define JR_AGENT_OPTIONS_OPTION_STRING_H

#include "agent/options/options.h"

/*
 * jrastro-record puts the value that JAVA_TOOL_OPTIONS should have in this variable, when it gives
 * the agent on the command line. The agent moves it over once the JVM has read its options, so that
 * only child JVMs print "Picked up JAVA_TOOL_OPTIONS".
 */
#define JR_CHILD_OPTIONS_VARIABLE "JRASTRO_CHILD_OPTIONS"
#define JR_JVM_OPTIONS_VARIABLE "JAVA_TOOL_OPTIONS"

bool jr_options_parse(struct jr_options *options, const char *text, struct jr_error *error);

/*
 * The FILE of `session=FILE`, or NULL for any other text. Its path may hold commas, and its absence
 * means that the run is over.
 */
const char *jr_options_session(const char *text);

#endif
