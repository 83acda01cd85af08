#include "agent/hotspot/heap.h"

#include "agent/hotspot/counters.h"
#include "agent/hotspot/structs.h"
#include "base/array.h"

enum {
    /* The thread that refreshed the counters of Serial and Parallel is gone from this JDK on. */
    FIRST_JDK_WITHOUT_COUNTER_THREAD = 25,
    /* The distance between the copies that ZGC keeps of a value, one for each NUMA node. */
    Z_VALUE_STRIDE = 4096,
};

static bool find_counters(struct jr_heap *heap)
{
    for (const uint8_t *used;
         heap->count < JR_MAX_HEAP_PARTS &&
         (used = jr_counter_find("sun.gc.generation.*.space.*.used", heap->count)) != NULL;)
        heap->parts[heap->count++] = (struct jr_heap_part){.top = used};
    return heap->count > 0;
}

/* These three give NULL if the object is NULL, or this JVM does not export the field. */

static const uint8_t *address_of(const uint8_t *object, const char *type, const char *field)
{
    const ptrdiff_t offset = object != NULL ? jr_hotspot_offset(type, field) : -1;
    return offset >= 0 ? object + offset : NULL;
}

static const uint8_t *pointer_in(const uint8_t *object, const char *type, const char *field)
{
    const uint8_t *address = address_of(object, type, field);
    return address != NULL ? jr_hotspot_pointer(address, 0) : NULL;
}

static const uint8_t *static_pointer(const char *type, const char *field)
{
    const uint8_t *address = jr_hotspot_static(type, field);
    return address != NULL ? jr_hotspot_pointer(address, 0) : NULL;
}

static bool add_space(struct jr_heap *heap, const uint8_t *space, const char *type)
{
    const struct jr_heap_part part = {address_of(space, type, "_top"),
                                      address_of(space, type, "_bottom")};
    heap->parts[heap->count++] = part;
    return part.top != NULL && part.bottom != NULL;
}

/* The two survivor spaces swap at each collection, and one of them is empty. */
static bool add_young_spaces(struct jr_heap *heap, const uint8_t *generation, const char *type,
                             const char *space_type)
{
    return add_space(heap, pointer_in(generation, type, "_eden_space"), space_type) &&
           add_space(heap, pointer_in(generation, type, "_from_space"), space_type) &&
           add_space(heap, pointer_in(generation, type, "_to_space"), space_type);
}

static bool find_serial_spaces(struct jr_heap *heap, const uint8_t *collector)
{
    const uint8_t *young = pointer_in(collector, "SerialHeap", "_young_gen");
    const uint8_t *old = pointer_in(collector, "SerialHeap", "_old_gen");
    return add_young_spaces(heap, young, "DefNewGeneration", "ContiguousSpace") &&
           add_space(heap, pointer_in(old, "TenuredGeneration", "_the_space"), "ContiguousSpace");
}

/* These fields were static up to JDK 26. */
static const uint8_t *parallel_generation(const uint8_t *collector, const char *field)
{
    const uint8_t *generation = static_pointer("ParallelScavengeHeap", field);
    return generation != NULL ? generation : pointer_in(collector, "ParallelScavengeHeap", field);
}

static bool find_parallel_spaces(struct jr_heap *heap, const uint8_t *collector)
{
    const uint8_t *young = parallel_generation(collector, "_young_gen");
    const uint8_t *old = parallel_generation(collector, "_old_gen");
    return add_young_spaces(heap, young, "PSYoungGen", "MutableSpace") &&
           add_space(heap, pointer_in(old, "PSOldGen", "_object_space"), "MutableSpace");
}

/* From JDK 25 on, ZGC counts for each NUMA node. */
static bool find_z_partitions(struct jr_heap *heap, const uint8_t *allocator)
{
    const uint8_t *first = pointer_in(address_of(allocator, "ZPageAllocator", "_partitions"),
                                      "ZPerNUMAZPartition", "_addr");
    const uint8_t *used = address_of(first, "ZPartition", "_used");
    const uint32_t *nodes = (const uint32_t *)jr_hotspot_static("ZNUMA", "_count");
    if (used == NULL || nodes == NULL || *nodes > JR_MAX_HEAP_PARTS)
        return false;
    for (size_t i = 0; i < *nodes; i++)
        heap->parts[heap->count++] = (struct jr_heap_part){.top = used + i * Z_VALUE_STRIDE};
    return heap->count > 0;
}

/* The JDKs that have two kinds of ZGC call the older one X. */
static bool find_z_pages(struct jr_heap *heap, const uint8_t *collector)
{
    const bool is_x = jr_hotspot_offset("XHeap", "_page_allocator") >= 0 &&
                      !jr_hotspot_flag_is_set("ZGenerational");
    const uint8_t *allocator =
        address_of(address_of(collector, is_x ? "XCollectedHeap" : "ZCollectedHeap", "_heap"),
                   is_x ? "XHeap" : "ZHeap", "_page_allocator");
    const uint8_t *used =
        address_of(allocator, is_x ? "XPageAllocator" : "ZPageAllocator", "_used");
    if (used == NULL)
        return find_z_partitions(heap, allocator);
    heap->parts[heap->count++] = (struct jr_heap_part){.top = used};
    return true;
}

bool jr_heap_find(struct jr_heap *heap, int32_t jdk_version)
{
    const uint8_t *collector = static_pointer("Universe", "_collectedHeap");
    const bool is_refreshed = jdk_version < FIRST_JDK_WITHOUT_COUNTER_THREAD;
    bool found;
    if (jr_hotspot_flag_is_set("UseZGC"))
        found = find_z_pages(heap, collector);
    else if (!is_refreshed && jr_hotspot_flag_is_set("UseSerialGC"))
        found = find_serial_spaces(heap, collector);
    else if (!is_refreshed && jr_hotspot_flag_is_set("UseParallelGC"))
        found = find_parallel_spaces(heap, collector);
    else
        return find_counters(heap);
    if (found)
        return true;
    *heap = (struct jr_heap){.is_stale = true};
    return find_counters(heap);
}

uint64_t jr_heap_used(const struct jr_heap *heap)
{
    uint64_t used = 0;
    for (const struct jr_heap_part *part = heap->parts; part < heap->parts + heap->count; part++) {
        const uint64_t top = jr_hotspot_word(part->top, 0);
        const uint64_t bottom = part->bottom != NULL ? jr_hotspot_word(part->bottom, 0) : 0;
        used += top - JR_MIN(top, bottom);
    }
    return used;
}
