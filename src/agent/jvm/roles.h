/* What a thread is for, by the code that it was made to run. Its name plays no part. */
#ifndef JR_AGENT_JVM_ROLES_H
#define JR_AGENT_JVM_ROLES_H

#include "agent/jvm/jvm.h"

/* Once the JVM is live. */
void jr_roles_start(JNIEnv *jni);
/* It is unstated for a thread that native code attached, whose work the JVM does not know. */
enum jr_thread_role jr_role_of(JNIEnv *jni, jthread thread, bool is_virtual);

#endif
