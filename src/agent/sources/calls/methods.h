/* The selected methods, for each source that puts probes in them. */
#ifndef JR_AGENT_SOURCES_CALLS_METHODS_H
#define JR_AGENT_SOURCES_CALLS_METHODS_H

#include "agent/recording/recording.h"

bool jr_methods_want_class(struct jr_recording *recording, const struct jr_class *class);
/* Whether the method is selected and can take probes. If so, the plan has its id. */
bool jr_methods_choose(struct jr_recording *recording, const struct jr_class *class,
                       const struct jr_method_info *method, struct jr_method_plan *plan);

#endif
