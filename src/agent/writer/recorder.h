/* The agent's connection to the jrastro-record that attached it. attach.h has the protocol. */
#ifndef JR_AGENT_WRITER_RECORDER_H
#define JR_AGENT_WRITER_RECORDER_H

#include "agent/writer/host.h"

struct jr_recorder {
    struct jr_descriptor socket;
    bool serves_files;
};

bool jr_recorder_connect(struct jr_recorder *recorder, const char *path);

/* The text of the session's options, for the caller to free. NULL with errno set. */
char *jr_recorder_options(struct jr_recorder *recorder);

/*
 * A descriptor of a new raw file, or -1 with errno set: EPIPE if jrastro-record has gone.
 * It waits for up to two seconds, so it is only for the start of a recording.
 */
int jr_recorder_create(const struct jr_recorder *recorder, const char *name);

void jr_recorder_fail(const struct jr_recorder *recorder, const char *message);

bool jr_recorder_has_gone(const struct jr_recorder *recorder);

#endif
