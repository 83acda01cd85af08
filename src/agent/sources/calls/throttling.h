/* Closes the gates of tiny, hot methods, and with `count` goes on counting their calls. */
#ifndef JR_AGENT_SOURCES_CALLS_THROTTLING_H
#define JR_AGENT_SOURCES_CALLS_THROTTLING_H

#include "agent/recording/state.h"

/* Whether the probe class has a gate for the method. The agent's own serves any other. */
bool jr_throttling_has_gate(const struct jr_recording *recording, uint32_t method);

/* Whether the running thread's call is throttled, and so is not to be recorded. */
bool jr_throttling_skips(JNIEnv *jni, uint32_t method);

#endif
