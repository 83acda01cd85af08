/*
 * What HotSpot keeps of a class and JVMTI does not give. A redefinition frees a class's methods, so
 * read them only in the hook of that class's redefinition, or while no agent redefines it.
 */
#ifndef JR_AGENT_HOTSPOT_METADATA_H
#define JR_AGENT_HOTSPOT_METADATA_H

#include "classfile/live.h"

#include <jni.h>

/* False if this JVM does not describe these structures. The rest needs it to be true. */
bool jr_metadata_start(void);

/* `klass` is an InstanceKlass, and `method` a Method. */
size_t jr_metadata_method_count(const uint8_t *klass);
const uint8_t *jr_metadata_method(const uint8_t *klass, size_t index);
/* NULL unless JNI or JVMTI has given the method an id. */
jmethodID jr_metadata_method_id(const uint8_t *klass, const uint8_t *method);
/* What a native method is bound to. */
void *jr_metadata_native_function(const uint8_t *method);

/* Each parameter's name, as an index into the pool, and flags. NULL if there is no such table. */
const uint16_t *jr_metadata_parameters(const uint8_t *method, size_t *count);

/* These fill in the annotations. The second adds the fields' and the bootstrap methods too. */
void jr_metadata_annotate_method(const uint8_t *method, struct jr_live_method *live);
bool jr_metadata_annotate_class(const uint8_t *klass, struct jr_live_class *live);

/*
 * Up to JDK 19: where the method's class points to its cached class file, which is for jr_vm_free.
 * NULL unless `bytes` are that very file.
 */
void **jr_metadata_cache(jmethodID method, const uint8_t *bytes);

#endif
