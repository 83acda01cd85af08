/* Methods of the JDK in which probes would give wrong counts or stacks. */
#ifndef JR_AGENT_SOURCES_CALLS_UNTRACEABLE_H
#define JR_AGENT_SOURCES_CALLS_UNTRACEABLE_H

#include "agent/options/selection.h"
#include "classfile/rewrite.h"

/* Why the method must be left without call probes; NULL if it can have them. */
const char *jr_untraceable(const struct jr_class *class, const struct jr_method_info *method);

#endif
