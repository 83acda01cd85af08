/* What /proc tells of a process, before anything is sent to it. */
#ifndef JR_RECORD_PROCESS_H
#define JR_RECORD_PROCESS_H

#include "base/error.h"

#include <sys/types.h>

struct process {
    pid_t pid;
    /* What it calls itself, which differs in a container. */
    pid_t own_pid;
    bool handles_sigquit;
    /* Until a JVM has started, SIGQUIT may not do what it will later. */
    bool is_starting;
};

/* Fails unless it is a HotSpot JVM of this user's that allows attaching. */
bool process_inspect(struct process *process, pid_t pid, struct jr_error *error);

#endif
