/* The first JRastro's option string, EVENTS_FILE,METHODS_FILE. See docs/jrastro-2006.md. */
#ifndef JR_AGENT_OPTIONS_OPTIONS_2006_H
#define JR_AGENT_OPTIONS_OPTIONS_2006_H

#include "agent/options/options.h"

bool jr_options_are_2006(const char *text);
bool jr_options_parse_2006(struct jr_options *options, const char *text, struct jr_error *error);

#endif
