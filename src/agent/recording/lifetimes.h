/*
 * The ids in a class's probes must keep their meaning for as long as its code can run, through
 * later recordings too. That is until its loader is collected.
 */
#ifndef JR_AGENT_RECORDING_LIFETIMES_H
#define JR_AGENT_RECORDING_LIFETIMES_H

#include "agent/jvm/jvm.h"
#include "agent/writer/names.h"

/* Takes a class's holds, and lets go of those of a few classes that have been unloaded. */
void jr_lifetimes_add(JNIEnv *jni, jobject loader, jr_holds holds);
/* Lets go of those of all unloaded classes, and of the repeats that retransforming makes. */
void jr_lifetimes_prune(JNIEnv *jni);

#endif
