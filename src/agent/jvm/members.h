/* Fields and methods, looked up without running any of the program's code. */
#ifndef JR_AGENT_JVM_MEMBERS_H
#define JR_AGENT_JVM_MEMBERS_H

#include "agent/jvm/jvm.h"

/* NULL unless the class is prepared and declares the field itself. */
jfieldID jr_declared_field(jclass class, const char *name);

struct jr_method_names {
    char *class_name; /* with slashes */
    char *name;
    char *descriptor;
};

/* Free them even if this fails. */
bool jr_method_names_read(struct jr_method_names *names, JNIEnv *jni, jmethodID method);
void jr_method_names_free(const struct jr_method_names *names);

#endif
