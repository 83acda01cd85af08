/* Heap use, from the collector's own structures or its counters for jstat, with no JVM call. */
#ifndef JR_AGENT_HOTSPOT_HEAP_H
#define JR_AGENT_HOTSPOT_HEAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    JR_MAX_HEAP_PARTS = 64
};

/* The addresses of the words whose sum is the heap's use. */
struct jr_heap {
    /* A part's use is its top less its bottom. A counter has no bottom. */
    struct jr_heap_part {
        const uint8_t *top;
        const uint8_t *bottom;
    } parts[JR_MAX_HEAP_PARTS];
    size_t count;
    /* Whether they change only at a collection. */
    bool is_stale;
};

/* Takes a zeroed one. False if there is nothing to read, as for G1 under -XX:-UsePerfData. */
bool jr_heap_find(struct jr_heap *heap, int32_t jdk_version);
/* In bytes. During a pause it may count an object twice. */
uint64_t jr_heap_used(const struct jr_heap *heap);

#endif
