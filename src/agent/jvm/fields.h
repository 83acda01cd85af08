/*
 * Reads Java objects from a thread that the JVM does not know. The collector may be moving them,
 * so a bad address gives zero rather than a fault, and the caller must check what it gets.
 */
#ifndef JR_AGENT_JVM_FIELDS_H
#define JR_AGENT_JVM_FIELDS_H

#include "agent/jvm/jvm.h"

/* Learns how the heap encodes references. False if it is in no way known here, as under ZGC. */
bool jr_fields_start(JNIEnv *jni);

/* Of an instance field, in its object. */
uint64_t jr_fields_offset(jfieldID field);
uint64_t jr_fields_address(jobject reference);
uint64_t jr_fields_object(uint64_t object, jfieldID field);
uint64_t jr_fields_long(uint64_t object, jfieldID field);

#endif
