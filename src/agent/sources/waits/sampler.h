/* Reads again, from the agent's thread, who holds each lock that has been awaited for long. */
#ifndef JR_AGENT_SOURCES_WAITS_SAMPLER_H
#define JR_AGENT_SOURCES_WAITS_SAMPLER_H

#include "agent/recording/recording.h"

/* Takes over the watch's reference. A monitor must last until the thread is no longer watched. */
void jr_sampler_watch(JNIEnv *jni, struct jr_java_thread *thread, struct jr_watch watch);
/* The same for a thread that is not watched, when the caller holds `watch_mutex`. */
void jr_sampler_list(struct jr_java_thread *thread, struct jr_watch watch);
/* Safe with an exception pending, and on a thread that is not watched. */
void jr_sampler_forget(JNIEnv *jni, struct jr_java_thread *thread);
/* Says that the waits have changed in some other way, so that earlier readings are stale. */
void jr_sampler_refresh(struct jr_recording *recording);

#endif
