/* Keeps the first few of many items, in an array of the caller's that stays under twice as long. */
#ifndef JR_BASE_TOP_H
#define JR_BASE_TOP_H

#include <stdbool.h>
#include <stddef.h>

struct jr_top {
    size_t wanted; /* one or more */
    size_t item_size;
    /* This orders the items as for qsort_r, and those that come first are kept. */
    int (*compare)(const void *left, const void *right, void *context);
    void *context;
    void (*release)(void *item); /* for each item that is dropped, or NULL */
};

/*
 * Drops all but the wanted items, and says whether there are that many. If so, the last that is
 * left is the one that a new item has to beat, and the others are in no order.
 */
bool jr_top_cut(const struct jr_top *top, void *items, size_t *count);

/* Call this after each new item. It cuts only when that frees half of the array. */
static inline bool jr_top_trim(const struct jr_top *top, void *items, size_t *count)
{
    return *count / 2 >= top->wanted && jr_top_cut(top, items, count);
}

/* Leaves the wanted items, in order. */
void jr_top_finish(const struct jr_top *top, void *items, size_t *count);

#endif
