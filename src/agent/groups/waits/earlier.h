/* Waits that began before the recording. */
#ifndef JR_AGENT_WAITS_EARLIER_H
#define JR_AGENT_WAITS_EARLIER_H

#include "agent/recording.h"

/* A platform thread calls this before its own first event, which shows that it waits no more. */
void jr_earlier_wait_end(JNIEnv *jni, struct jr_thread *thread);

#endif
