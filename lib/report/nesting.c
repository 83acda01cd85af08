#include "report/nesting.h"

void jr_nesting_turn_to(struct jr_nesting *nesting, uint32_t thread, uint32_t id,
                        struct jr_map *aside, struct jr_error *error)
{
    if (nesting->thread == thread)
        return;
    const uint32_t open = (uint32_t)jr_map_take(aside, jr_map_pair(thread, id));
    if (nesting->open > 0 && !jr_map_set(aside, jr_map_pair(nesting->thread, id), nesting->open))
        jr_fail_memory(error);
    *nesting = (struct jr_nesting){thread, open};
}
