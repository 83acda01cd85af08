#include "base/heap.h"

bool jr_heap_push(jr_heap *heap, uint64_t key, uint64_t value)
{
    if (!JR_RESERVE(*heap, heap->count + 1))
        return false;
    const struct jr_heap_entry entry = {key, value};
    size_t at = heap->count++;
    for (; at > 0 && jr_heap_less(entry, heap->items[(at - 1) / 2]); at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = entry;
    return true;
}

struct jr_heap_entry jr_heap_pop(jr_heap *heap)
{
    const struct jr_heap_entry least = heap->items[0];
    if (--heap->count > 0)
        jr_heap_replace_least(heap, heap->items[heap->count]);
    return least;
}

void jr_heap_replace_least(jr_heap *heap, struct jr_heap_entry entry)
{
    struct jr_heap_entry *items = heap->items;
    size_t at = 0;
    for (size_t child = 1; child < heap->count; child = 2 * at + 1) {
        child += child + 1 < heap->count && jr_heap_less(items[child + 1], items[child]);
        if (!jr_heap_less(items[child], entry))
            break;
        items[at] = items[child];
        at = child;
    }
    items[at] = entry;
}
