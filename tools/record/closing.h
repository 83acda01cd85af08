/* The lines on stderr that tell what a recording holds, what it lacks, and what to try next. */
#ifndef JR_RECORD_CLOSING_H
#define JR_RECORD_CLOSING_H

#include "tools/record/launch.h"
#include "tools/record/session.h"
#include "trace/trace.h"

/* `command` is NULL after an attach. */
void closing_lines(struct jr_trace *trace, const struct session *session,
                   const struct launch_result *command);

#endif
