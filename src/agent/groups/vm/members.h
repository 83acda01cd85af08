/* Classes and their fields, looked up without running any of the program's initialisers. */
#ifndef JR_AGENT_VM_MEMBERS_H
#define JR_AGENT_VM_MEMBERS_H

#include "agent/recording.h"

typedef void jr_class_visitor(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass class);

/* Calls a ClassPrepare or ClassLoad callback, with no thread, for each class loaded so far. */
bool jr_visit_loaded_classes(jvmtiEnv *jvmti, JNIEnv *jni, jr_class_visitor *visit);

/* NULL unless the class is prepared and declares the field itself. */
jfieldID jr_declared_field(jclass class, const char *name);

#endif
