/* Fields and methods, looked up without running any of the program's code. */
#ifndef JR_AGENT_JVM_MEMBERS_H
#define JR_AGENT_JVM_MEMBERS_H

#include "agent/jvm/jvm.h"

/* NULL unless the class is prepared and declares the field itself. */
jfieldID jr_declared_field(jclass class, const char *name);

/* A pattern is a whole name, or how one ends if it starts with a slash, as "/netty/util/Timer". */
bool jr_class_name_fits(const char *pattern, const char *name);
/* A new local reference to the class, superclass or interface whose name fits; NULL if none does.
 */
jclass jr_find_supertype(JNIEnv *jni, jclass class, const char *pattern);

struct jr_method_names {
    char *class_name; /* with slashes */
    char *name;
    char *descriptor;
};

/* Free them even if this fails. */
bool jr_method_names_read(struct jr_method_names *names, JNIEnv *jni, jmethodID method);
void jr_method_names_free(const struct jr_method_names *names);

#endif
