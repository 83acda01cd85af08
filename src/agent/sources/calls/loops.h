/*
 * Which classes are running a lasting loop. HotSpot interprets a running method of a retransformed
 * class until it returns, which would cost a main loop far more than any probe does.
 */
#ifndef JR_AGENT_SOURCES_CALLS_LOOPS_H
#define JR_AGENT_SOURCES_CALLS_LOOPS_H

#include "agent/jvm/jvm.h"
#include "base/map.h"

/* jr_throttle_class_key of its name. */
uint32_t jr_loops_class_key(jclass class);
/* Fills an empty map with their keys. Needs can_get_bytecodes; takes a tenth of a second. */
bool jr_loops_find(jvmtiEnv *jvmti, JNIEnv *jni, struct jr_map *classes);

#endif
