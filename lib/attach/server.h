/*
 * Answers an attached agent's requests: see format/attach.h. A JVM that belongs to another user, or
 * has mounts of its own, gets a descriptor for each raw file. So the files are the caller's and
 * outlast a container, and the JVM never holds a directory of ours, from which `..` would lead on.
 *
 * The program's threads wait for these answers. The server is therefore a process in a session of
 * its own, which Ctrl-Z does not stop. It ends with this one.
 */
#ifndef JR_ATTACH_SERVER_H
#define JR_ATTACH_SERVER_H

#include "attach/process.h"

struct server {
    pid_t pid;
    /* In the JVM's /tmp. */
    struct temporary_name socket;
    /* Why the agent could not start, if it has said. The two processes share this memory. */
    char *failure;
};

/* `raw` is the raw directory, and `options_file` the absolute path of the options in it. */
bool server_start(struct server *server, const struct process *process, int raw,
                  const char *options_file, struct jr_error *error);
/* An agent that is recording stops when it notices. */
void server_stop(struct server *server);

#endif
