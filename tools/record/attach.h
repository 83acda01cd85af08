/* Records a JVM that is running already. */
#ifndef JR_RECORD_ATTACH_H
#define JR_RECORD_ATTACH_H

#include "tools/record/process.h"
#include "tools/record/session.h"

#include <stdint.h>

/* Returns once the JVM records, which it does for as long as this process and the session last. */
bool attach_start(struct process *process, const char *agent, const struct session *session,
                  struct jr_error *error);

/* Waits for the time (zero for no limit), a signal such as Ctrl-C, or the end of the trace. */
void attach_await(const struct process *process, const struct session *session,
                  uint64_t nanoseconds);

#endif
