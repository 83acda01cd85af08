/* A field's value as text, made without running any of the program's code. */
#ifndef JR_AGENT_SOURCES_VM_VALUE_H
#define JR_AGENT_SOURCES_VM_VALUE_H

#include "agent/jvm/jvm.h"

/* `type` is its descriptor's first letter. For the caller to free; NULL when out of memory. */
char *jr_value_text(JNIEnv *jni, char type, jvalue value);

#endif
