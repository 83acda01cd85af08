#include "agent/hotspot/references.h"

#include "agent/hotspot/structs.h"

enum {
    /* The low bits of a reference tell its kind. */
    KIND_BITS = 3,
    FIRST_JDK_WITH_ONLY_GENERATIONAL_ZGC = 24,
    /* ZGC keeps a pointer's colour above this many bits, or, if it has generations, below. */
    ZGC_ADDRESS_BITS = 42,
    ZGC_COLOUR_BITS = 16,
    ZGC_FIRST_REMAP_BIT = 12,
};

static uintptr_t high_colour;
static bool has_low_colour, is_lazy;
static const uint32_t no_collections;
static const uint32_t *collections = &no_collections;

void jr_references_start(int32_t jdk)
{
    const bool is_zgc = jr_hotspot_flag_is_set("UseZGC");
    is_lazy = is_zgc || jr_hotspot_flag_is_set("UseShenandoahGC");
    has_low_colour = is_zgc && (jdk >= FIRST_JDK_WITH_ONLY_GENERATIONAL_ZGC ||
                                jr_hotspot_flag_is_set("ZGenerational"));
    if (is_zgc && !has_low_colour)
        high_colour = UINTPTR_MAX << ZGC_ADDRESS_BITS;
    const uint8_t *place = jr_hotspot_static("Universe", "_collectedHeap");
    const uint8_t *heap = place != NULL ? jr_hotspot_pointer(place, 0) : NULL;
    const ptrdiff_t offset = jr_hotspot_offset("CollectedHeap", "_total_collections");
    if (heap != NULL && offset >= 0)
        collections = (const uint32_t *)(heap + offset);
}

bool jr_references_update_lazily(void)
{
    return is_lazy;
}

uint32_t jr_collections_started(void)
{
    return __atomic_load_n(collections, __ATOMIC_ACQUIRE);
}

/* The colour's bits are set and not cleared, since ZGC has an object at offset zero. */
uintptr_t jr_local_address(const void *local)
{
    const uintptr_t pointer = jr_hotspot_word(local, -(ptrdiff_t)((uintptr_t)local & KIND_BITS));
    return pointer != 0 ? pointer | high_colour : 0;
}

uintptr_t jr_weak_address(const void *weak)
{
    const uintptr_t pointer = jr_local_address(weak);
    if (!has_low_colour || pointer == 0)
        return pointer;
#if defined(__x86_64__)
    /* The address starts just above the one remap bit that is set. */
    return pointer >> ZGC_COLOUR_BITS == 0
               ? 0
               : pointer >>
                     (ZGC_FIRST_REMAP_BIT + 1 + __builtin_ctzll(pointer >> ZGC_FIRST_REMAP_BIT));
#else
    return pointer >> ZGC_COLOUR_BITS;
#endif
}
