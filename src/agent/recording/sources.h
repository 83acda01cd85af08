/* Runs each step of a recording on all its sources. source.h describes the steps. */
#ifndef JR_AGENT_RECORDING_SOURCES_H
#define JR_AGENT_RECORDING_SOURCES_H

#include "agent/recording/state.h"

/* The chosen source at a place in the recording's order. */
static inline struct jr_source_instance *jr_sources_at(struct jr_recording *recording, size_t place)
{
    return &recording->sources[recording->order[place]];
}

void jr_sources_load(struct jr_recording *recording);
void jr_sources_start(struct jr_recording *recording, JNIEnv *jni);
void jr_sources_first_event(JNIEnv *jni, struct jr_java_thread *thread);
void jr_sources_thread_end(JNIEnv *jni, struct jr_java_thread *thread);
/* The recording may be NULL. */
void jr_sources_expect_redefinition(struct jr_recording *recording);
void jr_sources_tick(struct jr_recording *recording);
void jr_sources_renew_ids(struct jr_recording *recording);
void jr_sources_stop(struct jr_recording *recording);
/* The environments lose their events and capabilities, but stay valid for threads inside them. */
void jr_sources_finish(struct jr_recording *recording, JNIEnv *jni);
void jr_sources_close_thread(JNIEnv *jni, struct jr_java_thread *thread);
/* Frees the sources' states and environments, once no thread is inside the recording. */
void jr_sources_close(struct jr_recording *recording);

#endif
