/* The start and the end of a recording. Another may follow it in the same JVM. */
#ifndef JR_AGENT_RECORDING_RECORDING_H
#define JR_AGENT_RECORDING_RECORDING_H

#include "agent/recording/thread.h"

/* From a recording's creation until it has ended and the JVM is as it was. */
bool jr_recording_is_under_way(void);
/*
 * Makes the directory and asks for capabilities, when none is under way. NULL on failure.
 * On an attach there is a `recorder`, which gives the options; on success the recording keeps it.
 */
struct jr_recording *jr_recording_create(const char *options, const struct jr_recorder *recorder,
                                         struct jr_error *error);
/* Needs a live JVM and the probe class. The recording becomes the current one. */
void jr_recording_start(struct jr_recording *recording, JNIEnv *jni);
/* From any thread but in a tick; false if it had ended already. */
bool jr_recording_end(struct jr_recording *recording, enum jr_ending ending);
/* On a Java thread: if a stopped recording is still in the JVM, leaves the JVM as it was. */
void jr_recording_withdraw(JNIEnv *jni);

/* Starts a thread of the agent's own, which the JVM does not know. */
bool jr_recording_start_thread(void *(*run)(void *recording), struct jr_recording *recording);

#endif
