/*
 * Whether a class can resolve the classes that probes name. The JVM asks its loader for them, and
 * any security manager, and either may refuse or have probes itself. So they are asked before the
 * class gets probes. The JVM remembers the answers, and never asks from inside one.
 */
#ifndef JR_AGENT_PROBES_VISIBILITY_H
#define JR_AGENT_PROBES_VISIBILITY_H

#include "agent/jvm/jvm.h"

bool jr_visibility_start(JNIEnv *jni);
void jr_visibility_finish(void);

/*
 * These return NULL, or why the class must get no probes. They run Java code, and leave pending
 * an asynchronous throwable that meets the thread there.
 */
const char *jr_visibility_of_new(JNIEnv *jni, jobject loader, jobject domain);
const char *jr_visibility_of_loaded(JNIEnv *jni, jobject loader, jclass class);

#endif
