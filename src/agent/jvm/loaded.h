/* The classes and platform threads that the JVM has now. */
#ifndef JR_AGENT_JVM_LOADED_H
#define JR_AGENT_JVM_LOADED_H

#include "agent/jvm/jvm.h"

/* `item` is a class or a thread, and lasts until the call returns. */
typedef void jr_visitor(void *context, JNIEnv *jni, jobject item);

bool jr_visit_classes(JNIEnv *jni, jr_visitor *visit, void *context);
bool jr_visit_threads(JNIEnv *jni, jr_visitor *visit, void *context);

struct jr_retransformation {
    jvmtiEnv *jvmti; /* one that can retransform */
    bool (*wants)(void *context, JNIEnv *jni, jclass class);
    jr_visitor *refused; /* or NULL */
    void *context;
};

/* In as few batches as the JVM's refusals allow. */
bool jr_retransform_classes(JNIEnv *jni, const struct jr_retransformation *job);

#endif
