/*
 * How jrastro-record starts a recording in a running JVM.
 *
 * It loads the agent twice: first with no options, since a JVM looks for natives only in agents
 * that it has finished loading, and then with socket=PATH. The agent connects to that socket, and
 * records until the connection closes. Over it, the agent sends requests, one at a time, and
 * jrastro-record answers each.
 */
#ifndef JR_FORMAT_ATTACH_H
#define JR_FORMAT_ATTACH_H

#include <stdint.h>

#define JR_ATTACH_OPTION "socket="

/* What Agent_OnAttach returns. */
enum jr_attach_result {
    JR_ATTACH_DONE,
    JR_ATTACH_BUSY,
    JR_ATTACH_NO_SOCKET,
    JR_ATTACH_NO_PROBES,
    /* It has sent the cause, if it could. */
    JR_ATTACH_FAILED,
};

/* A request is one packet: one of these bytes, and then any text. */
enum jr_attach_request {
    /* The answer carries a descriptor of the session's options. */
    JR_ATTACH_ASK_OPTIONS = 's',
    /* The text names a new raw file, and the answer carries its descriptor. */
    JR_ATTACH_ASK_CREATE = 'c',
    /* The text says why the recording could not start. */
    JR_ATTACH_TELL_FAILURE = 'f',
};

enum {
    JR_LONGEST_REQUEST = 1024
};

struct jr_attach_answer {
    int32_t failure; /* an errno, or zero */
    /* Whether the agent must ask for each raw file, as it may not open the output itself. */
    uint32_t serves_files;
};

#endif
