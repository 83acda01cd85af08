/* Runs the user's command so that every JVM under it loads the agent. */
#ifndef JR_RECORD_LAUNCH_H
#define JR_RECORD_LAUNCH_H

#include "base/error.h"

/* The statuses that env and timeout use for failures that are not the command's. */
enum {
    EXIT_NOT_RECORDED = 125,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127
};

/*
 * Returns its status as a shell gives it, or one of the above if `error` has failed.
 * Signals that would end this process go to the command instead, and stay blocked afterwards.
 */
int launch_command(const char *const *command, const char *agent, const char *config,
                   struct jr_error *error);

/* Forgets the signals that came meanwhile, and lets new ones through. */
void launch_release_signals(void);

#endif
