/* The files of one recording: a raw directory that is its alone, and the agent's options in it. */
#ifndef JR_RECORD_SESSION_H
#define JR_RECORD_SESSION_H

#include "base/error.h"

#include <limits.h>

#define SESSION_FILE "agent.conf"

struct session {
    char output[PATH_MAX];
    /* The output itself if the run is to stay raw. */
    char raw[PATH_MAX];
    /* Absolute, since a JVM may start in any directory. JVMs record only while it exists. */
    char config[PATH_MAX];
    /* The raw directory, whatever becomes of its path. */
    int folder;
    bool merges;
};

/* Refuses an output that would mix with or destroy an unmerged run. */
bool session_open(struct session *session, const char *output, bool merges, const char *options,
                  struct jr_error *error);

/* JVMs that start from now on run untraced. */
void session_close(const struct session *session);

/* Removes the raw directory, with the JVMs' folders in it. False with errno set. */
bool session_remove(const struct session *session);

#endif
