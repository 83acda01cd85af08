/*
 * How jrastro-record starts a recording in a running JVM. It loads the agent twice: first with no
 * options, since a JVM looks for natives only in agents that it has finished loading, and then
 * with session=FILE. It holds an exclusive flock on FILE, and the recording ends with that lock.
 */
#ifndef JR_AGENT_ATTACH_H
#define JR_AGENT_ATTACH_H

/* What Agent_OnAttach returns. */
enum jr_attach_result {
    JR_ATTACH_DONE,
    JR_ATTACH_BUSY,
    JR_ATTACH_NO_SESSION,
    JR_ATTACH_NO_PROBES,
    JR_ATTACH_CANNOT_WRITE,
    /* The cause is on the JVM's standard error. */
    JR_ATTACH_FAILED,
};

#endif
