/* A min-heap. Equal keys come out in the order of their values, so ties are reproducible. */
#ifndef JR_BASE_HEAP_H
#define JR_BASE_HEAP_H

#include "base/array.h"

struct jr_heap_entry {
    uint64_t key;
    uint64_t value;
};

/* The least entry is items[0]. */
typedef JR_ARRAY(struct jr_heap_entry) jr_heap;

static inline bool jr_heap_less(struct jr_heap_entry a, struct jr_heap_entry b)
{
    return a.key < b.key || (a.key == b.key && a.value < b.value);
}

/* False when out of memory. */
bool jr_heap_push(jr_heap *heap, uint64_t key, uint64_t value);
struct jr_heap_entry jr_heap_pop(jr_heap *heap);
void jr_heap_replace_least(jr_heap *heap, struct jr_heap_entry entry);

#endif
