/* The JDK's Unsafe, for the fields that JNI cannot see, or warns of changing. */
#ifndef JR_AGENT_JVM_UNSAFE_H
#define JR_AGENT_JVM_UNSAFE_H

#include "agent/jvm/jvm.h"

/* Once the JVM is live. If it finds no Unsafe, the others fail. */
void jr_unsafe_start(JNIEnv *jni);

/* A class's InstanceKlass, for hotspot/metadata.h; NULL if this JVM does not tell. */
const uint8_t *jr_klass_of(JNIEnv *jni, jclass class);
/* False on failure, perhaps with an exception pending. */
bool jr_unsafe_put_long(JNIEnv *jni, jobject object, jlong offset, jlong value);

#endif
