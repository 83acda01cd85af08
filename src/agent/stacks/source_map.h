/*
 * Kotlin gives the code of an inline function lines past the end of its caller's file. The class's
 * source map (JSR 45) says which line each of them was called from.
 */
#ifndef JR_AGENT_STACKS_SOURCE_MAP_H
#define JR_AGENT_STACKS_SOURCE_MAP_H

#include "agent/jvm/jvm.h"

/* For a line as the class file has it: that of the class's own file, or zero if it has none. */
uint64_t jr_source_line(jvmtiEnv *jvmti, jclass class, uint64_t line);

#endif
