/* What every reader of a trace should be told of it. `selected` is by JVM. */
#ifndef JR_TOOLS_COMMON_WARNINGS_H
#define JR_TOOLS_COMMON_WARNINGS_H

#include "trace/trace.h"

void warn_of_clocks(const struct jr_trace *trace, const bool *selected);
void warn_of_shortfalls(const struct jr_catalogue *catalogue, const bool *selected);
void warn_of_unknown(const struct jr_trace *trace);

#endif
