/* Classes, fields and strings, read without running any of the program's code. */
#ifndef JR_AGENT_VM_MEMBERS_H
#define JR_AGENT_VM_MEMBERS_H

#include "agent/recording.h"

typedef void jr_class_visitor(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass class);

/* Calls a ClassPrepare or ClassLoad callback, with no thread, for each class loaded so far. */
bool jr_visit_loaded_classes(jvmtiEnv *jvmti, JNIEnv *jni, jr_class_visitor *visit);

/* NULL unless the class is prepared and declares the field itself. */
jfieldID jr_declared_field(jclass class, const char *name);

/* Turns java/lang/String into java.lang.String, in place. */
char *jr_with_dots(char *class_name);

/* Modified UTF-8, for the caller to free; NULL, and no exception, when out of memory. */
char *jr_copy_string(JNIEnv *jni, jstring string);

#endif
