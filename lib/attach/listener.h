/* HotSpot's attach mechanism: a thread that listens on a socket in /tmp, started on request. */
#ifndef JR_ATTACH_LISTENER_H
#define JR_ATTACH_LISTENER_H

#include "attach/process.h"

#include <signal.h>

/* Starts the JVM's listener if need be. Signals the process only if that is harmless. */
bool listener_wake(struct process *process, struct jr_error *error);

struct load_request {
    const char *agent;
    const char *options;
    uint64_t timeout; /* ns */
    /* Blocked signals, any of which ends the wait. */
    const sigset_t *interruptions;
};

/* Has the JVM call the agent's Agent_OnAttach, and gives what that returned. */
bool listener_load_agent(struct process *process, const struct load_request *request,
                         int32_t *result, struct jr_error *error);

#endif
