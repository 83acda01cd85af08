/*
 * Reads Java objects from a thread that the JVM does not know. The collector may be moving them,
 * so a bad address gives zero rather than a fault, and the caller must check what it gets.
 */
#ifndef JR_AGENT_JVM_FIELDS_H
#define JR_AGENT_JVM_FIELDS_H

#include "agent/jvm/jvm.h"

enum {
    /* A JNI reference is an address, and a field's id an offset, above this many bits of flags. */
    JR_JNI_FLAG_BITS = 2,
    JR_INSTANCE_FIELD_FLAGS = 2,
};

/* These two convert between an instance field's id and its place in its object. */
static inline uint64_t jr_fields_offset(jfieldID field)
{
    return (uintptr_t)field >> JR_JNI_FLAG_BITS;
}

static inline jfieldID jr_fields_id_at(uint64_t offset)
{
    return (jfieldID)(uintptr_t)(offset << JR_JNI_FLAG_BITS | JR_INSTANCE_FIELD_FLAGS);
}

/* Learns how the heap encodes references. False if it is in no way known here, as under ZGC. */
bool jr_fields_start(JNIEnv *jni);

uint64_t jr_fields_address(jobject reference);
uint64_t jr_fields_object(uint64_t object, jfieldID field);
uint64_t jr_fields_long(uint64_t object, jfieldID field);

#endif
