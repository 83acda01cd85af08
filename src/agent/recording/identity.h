/* The JVM record: which process a recording is of. */
#ifndef JR_AGENT_RECORDING_IDENTITY_H
#define JR_AGENT_RECORDING_IDENTITY_H

#include "agent/recording/state.h"

/* Without `jni`, before the JVM is live, it leaves out the version. */
void jr_identity_write(struct jr_recording *recording, JNIEnv *jni);

#endif
