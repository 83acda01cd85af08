/* Tells a jmethodID from the garbage that some JDKs now and then put in a stack trace. */
#ifndef JR_AGENT_JVM_METHOD_IDS_H
#define JR_AGENT_JVM_METHOD_IDS_H

#include "agent/jvm/jvm.h"

/* Once the JVM is live. */
void jr_method_ids_start(JNIEnv *jni);
/* Ask this of a method from a stack, before JVMTI is asked anything about it. */
bool jr_method_id_is_valid(jmethodID method);

#endif
