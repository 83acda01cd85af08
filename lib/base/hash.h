/* Hashes. Colours and the ids of 2006 JVMs come from these, so they must not change. */
#ifndef JR_BASE_HASH_H
#define JR_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Takes one more number into a running hash. */
static inline uint64_t jr_digest(uint64_t digest, uint64_t number)
{
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    const uint64_t mixed = ((digest + 1) * odd ^ number) * odd;
    return mixed ^ mixed >> 29;
}

/* FNV-1a. Equal bytes in different scopes hash apart. */
static inline uint64_t jr_hash_bytes(const void *bytes, size_t size, uint32_t scope)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325) ^ (uint64_t)scope << 32;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

static inline uint64_t jr_hash_text(const char *text, uint32_t scope)
{
    return jr_hash_bytes(text, strlen(text), scope);
}

#endif
