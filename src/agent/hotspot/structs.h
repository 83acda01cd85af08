/* HotSpot's exported symbols, and the table in which it describes its own structures. */
#ifndef JR_AGENT_HOTSPOT_STRUCTS_H
#define JR_AGENT_HOTSPOT_STRUCTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Finds the JVM's library, from any address in it. The other functions need this first. */
void jr_hotspot_open(const void *address);
/* NULL if the JVM has no such symbol. */
void *jr_hotspot_symbol(const char *name);
/* Of an instance field; -1 if the table lacks it. */
ptrdiff_t jr_hotspot_offset(const char *type, const char *field);
/* The same for a field of JavaThread, which older JDKs have in Thread. */
ptrdiff_t jr_hotspot_thread_offset(const char *field);
/* Of a type; -1 if the table lacks it. */
ptrdiff_t jr_hotspot_size(const char *type);
/* The address of a static field; NULL if the table lacks it. */
const uint8_t *jr_hotspot_static(const char *type, const char *field);
/* An integer constant, such as InstanceKlass::linked; -1 if the table lacks it. */
int32_t jr_hotspot_constant(const char *name);
/* A boolean -XX option, such as UseZGC. False too if this JVM has none of that name. */
bool jr_hotspot_flag_is_set(const char *name);
/* The address of a flag's value, of any type; NULL if the JVM has none of that name. */
void *jr_hotspot_flag(const char *name);

/* These read a field that the JVM may be changing. */
static inline uint64_t jr_hotspot_word(const uint8_t *base, ptrdiff_t offset)
{
    return __atomic_load_n((const uint64_t *)(base + offset), __ATOMIC_RELAXED);
}

static inline const uint8_t *jr_hotspot_pointer(const uint8_t *base, ptrdiff_t offset)
{
    return __atomic_load_n((const uint8_t *const *)(base + offset), __ATOMIC_RELAXED);
}

#endif
