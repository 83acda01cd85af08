#include "base/array.h"

#include <stdlib.h>
#include <string.h>

bool jr_array_grow(void *items_address, size_t *capacity, size_t total, size_t item_size)
{
    const size_t wanted = JR_MAX(total, *capacity + *capacity / 2 + 4);
    void *items = NULL;
    memcpy(&items, items_address, sizeof items);
    items = reallocarray(items, wanted, item_size);
    if (items == NULL)
        return false;
    memcpy(items_address, &items, sizeof items);
    *capacity = wanted;
    return true;
}

bool jr_array_extend(void *items_address, size_t *count, size_t *capacity, size_t total,
                     size_t item_size)
{
    if (total > *capacity && !jr_array_grow(items_address, capacity, total, item_size))
        return false;
    char *items = NULL;
    memcpy(&items, items_address, sizeof items);
    memset(items + *count * item_size, 0, (total - *count) * item_size);
    *count = total;
    return true;
}

size_t jr_array_drop_front(void *items, size_t *count, size_t *done, size_t item_size)
{
    const size_t dropped = *done;
    if (dropped == 0 || 2 * dropped < *count)
        return 0;
    *count -= dropped;
    *done = 0;
    memmove(items, (char *)items + dropped * item_size, *count * item_size);
    return dropped;
}

bool jr_bytes_append(jr_bytes *bytes, const void *data, size_t size)
{
    if (size == 0)
        return true;
    if (!JR_RESERVE(*bytes, bytes->count + size))
        return false;
    memcpy(bytes->items + bytes->count, data, size);
    bytes->count += size;
    return true;
}
