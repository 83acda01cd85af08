/* Growing arrays. A zeroed one is empty; free(array.items) releases it. */
#ifndef JR_BASE_ARRAY_H
#define JR_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define JR_ARRAY(type)                                                \
    struct {                                                          \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */ \
        size_t count;                                                 \
        size_t capacity;                                              \
    }

#define JR_COUNT(fixed_array) (sizeof(fixed_array) / sizeof(fixed_array)[0])
/* An empty array may have no items, and C allows no sum with a null pointer. */
#define JR_END(array) ((array).count > 0 ? (array).items + (array).count : (array).items)
#define JR_MIN(a, b) ((a) < (b) ? (a) : (b))
#define JR_MAX(a, b) ((a) > (b) ? (a) : (b))

/* These are false when out of memory, and may evaluate their arguments more than once. */
#define JR_RESERVE(array, total)    \
    ((total) <= (array).capacity || \
     jr_array_grow(&(array).items, &(array).capacity, (total), sizeof *(array).items))

#define JR_PUSH(array, ...) \
    (JR_RESERVE(array, (array).count + 1) && ((array).items[(array).count++] = (__VA_ARGS__), true))

/* Lengthens the array to at least `total` items; the new ones are zero. */
#define JR_EXTEND(array, total)                                                  \
    ((total) <= (array).count ||                                                 \
     jr_array_extend(&(array).items, &(array).count, &(array).capacity, (total), \
                     sizeof *(array).items))

/*
 * For an array that serves as a queue: drops the `*done` items at its front, once they are half of
 * it. Returns how many it dropped, by which `*done` has fallen.
 */
#define JR_DROP_FRONT(array, done) \
    jr_array_drop_front((array).items, &(array).count, (done), sizeof *(array).items)

size_t jr_array_drop_front(void *items, size_t *count, size_t *done, size_t item_size);
bool jr_array_grow(void *items_address, size_t *capacity, size_t total, size_t item_size);
bool jr_array_extend(void *items_address, size_t *count, size_t *capacity, size_t total,
                     size_t item_size);

typedef JR_ARRAY(uint8_t) jr_bytes;

bool jr_bytes_append(jr_bytes *bytes, const void *data, size_t size);

/* For qsort comparators. */
static inline int jr_compare(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

#endif
