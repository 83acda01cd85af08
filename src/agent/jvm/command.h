/* HotSpot's diagnostic commands, as jcmd runs them, but with no Java class loaded for it. */
#ifndef JR_AGENT_JVM_COMMAND_H
#define JR_AGENT_JVM_COMMAND_H

#include "agent/jvm/jvm.h"

/* Returns its output, for the caller to free; NULL on failure, or with no jdk.management. */
char *jr_command_run(JNIEnv *jni, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Frees the output of a command that answers only to complain, and says whether it worked. */
bool jr_command_worked(char *output);

#endif
