/* Records a JVM that is running already. */
#ifndef JR_RECORD_ATTACH_H
#define JR_RECORD_ATTACH_H

#include "attach/process.h"
#include "tools/record/snapshots.h"

enum attach_outcome {
    ATTACH_FAILED,
    /* There is a trace, and the JVM is as it was or has exited. */
    ATTACH_DONE,
    /* There is a trace, but the JVM has yet to take its probes out. */
    ATTACH_PROBES_STAY,
};

/*
 * Records for `duration` (zero for no limit), until a signal such as Ctrl-C, or to the end of the
 * trace. Says what goes wrong. The signals stay blocked, as after a command.
 */
enum attach_outcome attach_record(struct process *process, const char *agent,
                                  struct snapshots *snapshots, uint64_t duration);

#endif
