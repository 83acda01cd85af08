/*
 * What HotSpot up to JDK 19 keeps of a class and JVMTI does not give. Use these only in the hook of
 * that class's redefinition: the JVM then lets nobody else replace its methods.
 */
#ifndef JR_AGENT_HOTSPOT_METADATA_H
#define JR_AGENT_HOTSPOT_METADATA_H

#include <jni.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* False if this JVM does not describe these structures. The rest then finds nothing. */
bool jr_metadata_start(void);

/* Each parameter's name, as an index into the pool, and flags. NULL if there is no such table. */
const uint16_t *jr_metadata_parameters(jmethodID method, size_t *count);

/*
 * Where the method's class points to its cached class file, which is for jr_vm_free. NULL unless
 * `bytes` are that very file.
 */
void **jr_metadata_cache(jmethodID method, const uint8_t *bytes);

#endif
