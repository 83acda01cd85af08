#include "timeline/lanes.h"

#include <stdlib.h>

enum {
    NESTING_LANES = 8
};

static bool has_room(jr_lane *lane, uint64_t start, uint64_t end, bool nestable)
{
    while (lane->count > 0 && lane->items[lane->count - 1] <= start)
        lane->count--;
    return lane->count == 0 || (nestable && end <= lane->items[lane->count - 1]);
}

bool jr_lanes_place(struct jr_lanes *lanes, uint64_t start, uint64_t end, bool nestable,
                    size_t *lane)
{
    for (*lane = 0; *lane < NESTING_LANES; ++*lane) {
        if (!JR_EXTEND(lanes->nesting, *lane + 1))
            return false;
        if (has_room(&lanes->nesting.items[*lane], start, end, nestable))
            return JR_PUSH(lanes->nesting.items[*lane], end);
    }
    if (lanes->flat.count > 0 && lanes->flat.items[0].key <= start)
        *lane = jr_heap_pop(&lanes->flat).value;
    else
        *lane += lanes->flat.count;
    return jr_heap_push(&lanes->flat, end, *lane);
}

void jr_lanes_free(struct jr_lanes *lanes)
{
    for (size_t i = 0; i < lanes->nesting.count; i++)
        free(lanes->nesting.items[i].items);
    free(lanes->nesting.items);
    free(lanes->flat.items);
}
