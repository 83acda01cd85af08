/* The agent's library: finding the one that belongs to this command, and getting it to a JVM. */
#ifndef JR_ATTACH_AGENT_FILE_H
#define JR_ATTACH_AGENT_FILE_H

#include "attach/process.h"

#include <limits.h>

/* An absolute path for the caller to free, or NULL. */
char *agent_file_locate(struct jr_error *error);

struct agent_file {
    /* What to ask the JVM to load. Once it has, the name goes on working without the file. */
    char path[PATH_MAX];
    /* Of a copy; -1 if none was needed. */
    int folder;
    struct temporary_name name;
};

/* Copies the agent into the JVM's root, if that JVM has none and cannot read ours. */
bool agent_file_provide(struct agent_file *file, const char *agent, const struct process *process,
                        struct jr_error *error);
void agent_file_remove(const struct agent_file *file, const struct process *process);

#endif
