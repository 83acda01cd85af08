/*
 * The addresses behind JNI references. JNI's own way to read a weak reference keeps its object
 * alive through the collection that is under way, and these functions do not.
 */
#ifndef JR_AGENT_HOTSPOT_REFERENCES_H
#define JR_AGENT_HOTSPOT_REFERENCES_H

#include <stdbool.h>
#include <stdint.h>

/* Once the collector is chosen, and before the other functions. */
void jr_references_start(int32_t jdk);

/* ZGC and Shenandoah update a weak reference only when JNI next compares it. */
bool jr_references_update_lazily(void);
/* It counts those that JVMTI does not report too, such as a class histogram's. */
uint32_t jr_collections_started(void);

/* These are equal for one object, from one pause to the next. Zero stands for null. */
uintptr_t jr_local_address(const void *local);
uintptr_t jr_weak_address(const void *weak);

#endif
