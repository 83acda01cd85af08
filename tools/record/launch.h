/* Runs the user's command so that every JVM under it loads the agent. */
#ifndef JR_RECORD_LAUNCH_H
#define JR_RECORD_LAUNCH_H

#include "tools/record/snapshots.h"

#include <stddef.h>

/* The statuses that env and timeout use for failures that are not the command's. */
enum {
    EXIT_NOT_RECORDED = 125,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127
};

struct launch {
    const char *const *command;
    const char *agent;
    const char *config;
    /* Whether to wait for the processes that the command leaves behind, too. */
    bool waits;
    struct snapshots *snapshots;
};

struct launch_result {
    /* The command's, as a shell gives it, or one of the above. */
    int status;
    /* How many processes it left behind that were not waited for. */
    size_t left_running;
    /* Whether the agent went through JAVA_TOOL_OPTIONS, which a JVM announces. */
    bool used_variable;
};

/* Signals that would end this process go to the command instead, and stay blocked afterwards. */
struct launch_result launch_command(const struct launch *launch, struct jr_error *error);

/* Forgets the signals that came meanwhile, and lets new ones through. */
void launch_release_signals(void);

#endif
