#include "base/top.h"

#include "base/array.h"
#include "base/hash.h"

#include <stdlib.h>

static char *item_at(const struct jr_top *top, char *items, size_t place)
{
    return items + place * top->item_size;
}

static void swap(const struct jr_top *top, char *a, char *b)
{
    char spare[64];
    for (size_t done = 0; a != b && done < top->item_size; done += sizeof spare) {
        const size_t size = JR_MIN(sizeof spare, top->item_size - done);
        memcpy(spare, a + done, size);
        memcpy(a + done, b + done, size);
        memcpy(b + done, spare, size);
    }
}

/* Moves one item to its sorted place, which it returns. Its equals go to both sides of it. */
static size_t partition(const struct jr_top *top, char *items, size_t first, size_t last)
{
    char *pivot = item_at(top, items, first);
    swap(top, pivot, item_at(top, items, first + jr_digest(first, last) % (last - first + 1)));
    for (size_t low = first + 1, high = last;; low++, high--) {
        while (low <= high && top->compare(item_at(top, items, low), pivot, top->context) < 0)
            low++;
        while (low <= high && top->compare(item_at(top, items, high), pivot, top->context) > 0)
            high--;
        if (low >= high) {
            swap(top, pivot, item_at(top, items, high));
            return high;
        }
        swap(top, item_at(top, items, low), item_at(top, items, high));
    }
}

bool jr_top_cut(const struct jr_top *top, void *items, size_t *count)
{
    if (*count < top->wanted)
        return false;
    for (size_t first = 0, last = *count - 1; first < last;) {
        const size_t place = partition(top, items, first, last);
        if (place >= top->wanted)
            last = place - 1;
        else
            first = place + 1 < top->wanted ? place + 1 : last;
    }
    for (size_t i = top->wanted; top->release != NULL && i < *count; i++)
        top->release(item_at(top, items, i));
    *count = top->wanted;
    return true;
}

void jr_top_finish(const struct jr_top *top, void *items, size_t *count)
{
    jr_top_cut(top, items, count);
    if (*count > 0)
        qsort_r(items, *count, top->item_size, top->compare, top->context);
}
