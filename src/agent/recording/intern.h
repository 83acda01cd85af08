/* Ids for what the JVM hands over. These call JVMTI, so not from a GC callback. Zero on failure. */
#ifndef JR_AGENT_RECORDING_INTERN_H
#define JR_AGENT_RECORDING_INTERN_H

#include "agent/recording/thread.h"

uint32_t jr_intern_string(struct jr_recording *recording, JNIEnv *jni, jstring string);
uint32_t jr_intern_class(struct jr_recording *recording, jclass class);
uint32_t jr_intern_class_of(struct jr_recording *recording, JNIEnv *jni, jobject object);
/* The same id as the method's probes have. */
uint32_t jr_intern_method(struct jr_recording *recording, JNIEnv *jni, jmethodID method);

/* An object may be three locks: its monitor, a shared side, and one of any other kind. */
uint32_t jr_intern_lock(struct jr_recording *recording, JNIEnv *jni, jobject object,
                        enum jr_lock_kind kind);
/* Zero unless the lock has been interned, and a ring has not dropped it since. */
uint32_t jr_intern_find_lock(struct jr_recording *recording, jobject object,
                             enum jr_lock_kind kind);

#endif
