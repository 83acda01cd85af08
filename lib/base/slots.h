/* A struct for each id that needs one, at the cost of a pointer for each that does not. */
#ifndef JR_BASE_SLOTS_H
#define JR_BASE_SLOTS_H

#include "base/array.h"

#include <stdlib.h>

typedef JR_ARRAY(void *) jr_slots;

static inline void *jr_slot_find(const jr_slots *slots, size_t id)
{
    return id < slots->count ? slots->items[id] : NULL;
}

/* Makes a zeroed one if there is none. NULL when out of memory. */
static inline void *jr_slot_get(jr_slots *slots, size_t id, size_t size)
{
    if (!JR_EXTEND(*slots, id + 1))
        return NULL;
    if (slots->items[id] == NULL)
        slots->items[id] = calloc(1, size);
    return slots->items[id];
}

/* `release` frees a struct and all that it owns. */
static inline void jr_slot_drop(jr_slots *slots, size_t id, void (*release)(void *))
{
    if (jr_slot_find(slots, id) == NULL)
        return;
    release(slots->items[id]);
    slots->items[id] = NULL;
}

/* Leaves the table empty and ready for use. */
static inline void jr_slots_free(jr_slots *slots, void (*release)(void *))
{
    for (size_t id = 0; id < slots->count; id++)
        jr_slot_drop(slots, id, release);
    free(slots->items);
    *slots = (jr_slots){0};
}

#endif
