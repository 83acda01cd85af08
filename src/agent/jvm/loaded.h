/* The classes and platform threads that the JVM has now. */
#ifndef JR_AGENT_JVM_LOADED_H
#define JR_AGENT_JVM_LOADED_H

#include "agent/jvm/jvm.h"

/* `item` is a class or a thread, and lasts until the call returns. */
typedef void jr_visitor(void *context, JNIEnv *jni, jobject item);

bool jr_visit_classes(JNIEnv *jni, jr_visitor *visit, void *context);
bool jr_visit_threads(JNIEnv *jni, jr_visitor *visit, void *context);

#endif
