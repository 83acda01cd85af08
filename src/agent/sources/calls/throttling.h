/* Closes the gates of tiny, hot methods, and with `count` goes on counting their calls. */
#ifndef JR_AGENT_SOURCES_CALLS_THROTTLING_H
#define JR_AGENT_SOURCES_CALLS_THROTTLING_H

#include "agent/recording/state.h"

/* Whether the probe class has a gate for the method. The agent's own serves any other. */
bool jr_throttling_has_gate(const struct jr_recording *recording, uint32_t method);

/* Whether the stream's thread should come to jr_throttling_skips, to get ready for counting. */
static inline bool jr_throttling_lacks_slots(const struct jr_stream *stream)
{
    const struct jr_throttle *throttle = stream->store->modes.throttle;
    return throttle != NULL && stream->counter_slots < throttle->counter_pages;
}

/* Whether the running thread's call is throttled, and so is not to be recorded. */
bool jr_throttling_skips(JNIEnv *jni, uint32_t method);

#endif
