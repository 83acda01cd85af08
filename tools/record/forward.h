/*
 * Passes signals on to the command, but not those that reached it already. A signal to the whole
 * process group looks like one to this process alone, so a second process in the group, which no
 * one has a reason to signal by itself, tells them apart.
 */
#ifndef JR_RECORD_FORWARD_H
#define JR_RECORD_FORWARD_H

#include <signal.h>

struct forwarder {
    /* The second process; zero if it could not be started. */
    pid_t witness;
    /* It ends when this pipe closes. */
    int pipe;
};

/* The signals to be forwarded must be blocked by now. */
struct forwarder forward_begin(void);
void forward_signal(struct forwarder *forwarder, const siginfo_t *signal, pid_t command);
void forward_end(const struct forwarder *forwarder);

#endif
