/* A running JVM, as /proc shows it before anything is sent to it. */
#ifndef JR_ATTACH_PROCESS_H
#define JR_ATTACH_PROCESS_H

#include "attach/root.h"
#include "base/error.h"

struct process {
    pid_t pid;
    /* What it calls itself, which differs in a container. */
    pid_t own_pid;
    /* /proc/PID, which does not pass to a later process with the same id. */
    int proc;
    struct root root;
    /* Its /tmp, where HotSpot keeps the attach socket whatever java.io.tmpdir says. */
    int tmp;
    bool has_our_mounts;

    bool has_agent;
    bool handles_sigquit;
    /* Until a JVM has started, SIGQUIT may not do what it will later. */
    bool is_starting;
};

/* Fails unless it is a running HotSpot JVM that this user may attach to, and the agent can load in.
 */
bool process_open(struct process *process, pid_t pid, struct jr_error *error);
void process_close(struct process *process);

/* Fails if it has exited, or is stopped or frozen. */
bool process_check_running(struct process *process, struct jr_error *error);
/* Brings the last three fields up to date, and fails if it is not fit to attach to after all. */
bool process_inspect(struct process *process, struct jr_error *error);
bool process_has_exited(const struct process *process);

/* An O_PATH descriptor of its working directory, or -1. */
int process_open_cwd(const struct process *process);

#endif
