/*
 * Reads an object's header through JNI's accessor for long fields, which is generated code that
 * does not enter the JVM. Asking JNI for an object's class takes several calls that do.
 */
#ifndef JR_AGENT_JVM_HEADERS_H
#define JR_AGENT_JVM_HEADERS_H

#include "agent/jvm/jvm.h"

/* Once the JVM is live. Until then, and where it would not be safe, headers are unknown. */
void jr_headers_start(JNIEnv *jni);

/*
 * A number that stands for the object's class and never for another, or zero if that is unknown.
 * Every class gets a new one whenever the JVM unloads any, so it suits only a cache.
 */
uint64_t jr_class_key(JNIEnv *jni, jobject object);
/* False only if no thread can be in Object.wait on it. */
bool jr_may_have_waiters(JNIEnv *jni, jobject object);

#endif
