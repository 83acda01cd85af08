#include "agent/hotspot/metadata.h"

#include "agent/hotspot/structs.h"

/* A ConstMethod's flags. */
enum {
    HAS_GENERIC_SIGNATURE = 0x10,
    HAS_PARAMETERS = 0x20,
    HAS_ANNOTATIONS = 0x780, /* a bit for each of four kinds */
};

static struct {
    bool known;
    ptrdiff_t const_method;
    ptrdiff_t flags;
    ptrdiff_t words;
    ptrdiff_t pool;
    ptrdiff_t class;
    ptrdiff_t breakpoints;
} offsets;

bool jr_metadata_start(void)
{
    if (offsets.known)
        return true;
    offsets.const_method = jr_hotspot_offset("Method", "_constMethod");
    offsets.flags = jr_hotspot_offset("ConstMethod", "_flags");
    offsets.words = jr_hotspot_offset("ConstMethod", "_constMethod_size");
    offsets.pool = jr_hotspot_offset("ConstMethod", "_constants");
    offsets.class = jr_hotspot_offset("ConstantPool", "_pool_holder");
    offsets.breakpoints = jr_hotspot_offset("InstanceKlass", "_breakpoints");
    offsets.known = offsets.const_method >= 0 && offsets.flags >= 0 && offsets.words >= 0 &&
                    offsets.pool >= 0 && offsets.class >= 0 && offsets.breakpoints >= 0;
    return offsets.known;
}

static const uint8_t *const_method_of(jmethodID method)
{
    return jr_hotspot_pointer(jr_hotspot_pointer((void *)method, 0), offsets.const_method);
}

/* It ends with the parameters, their count, the generic signature and pointers to annotations. */
const uint16_t *jr_metadata_parameters(jmethodID method, size_t *count)
{
    if (!offsets.known)
        return NULL;
    const uint8_t *start = const_method_of(method);
    const uint16_t flags = *(const uint16_t *)(start + offsets.flags);
    if ((flags & HAS_PARAMETERS) == 0)
        return NULL;
    const int32_t words =
        *(const int32_t *)(start + offsets.words) - __builtin_popcount(flags & HAS_ANNOTATIONS);
    const uint16_t *length = (const uint16_t *)(start + ((size_t)words * sizeof(void *))) -
                             ((flags & HAS_GENERIC_SIGNATURE) != 0 ? 2 : 1);
    *count = *length;
    return length - (2 * *count);
}

/* The field is not described: it is the second after the breakpoints. The file follows its size. */
void **jr_metadata_cache(jmethodID method, const uint8_t *bytes)
{
    if (!offsets.known)
        return NULL;
    const uint8_t *pool = jr_hotspot_pointer(const_method_of(method), offsets.pool);
    void **field = (void **)(jr_hotspot_pointer(pool, offsets.class) + offsets.breakpoints) + 2;
    return (uintptr_t)*field + sizeof(jint) == (uintptr_t)bytes ? field : NULL;
}
