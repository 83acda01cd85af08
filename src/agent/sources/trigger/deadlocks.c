#include "agent/sources/trigger/deadlocks.h"

#include "agent/sources/waits/holders.h"
#include "agent/sources/waits/initialisation.h"

#include <stdlib.h>

enum {
    TICKS_A_SEARCH = 10,
    /* A deadlock's threads soon have the oldest waits. */
    MOST_WAITERS = 256,
};

/* Holders are read one after another, so a cycle counts only when a second search finds it too. */
enum cycle_state {
    NOT_SEEN,
    SEEN_ONCE,
    LASTING,
    ACCEPTED,
};

/* The lowest Java id of the cycle that the thread is in, or zero. */
static uint64_t cycle_of(const struct jr_map *holders, uint64_t waiter)
{
    uint64_t lowest = waiter;
    uint64_t at = jr_map_get(holders, waiter);
    for (size_t steps = 0; at != 0 && at != waiter && steps < holders->count; steps++) {
        lowest = JR_MIN(lowest, at);
        at = jr_map_get(holders, at);
    }
    return at == waiter ? lowest : 0;
}

/* By the Java id of each thread that has waited for long: that of the thread in its way. */
static struct jr_map find_holders(struct jr_recording *recording)
{
    struct jr_map holders = {0};
    uint64_t waiters[MOST_WAITERS];
    const size_t count = jr_holders_list_oldest(recording, waiters, MOST_WAITERS);
    for (size_t i = 0; i < count; i++) {
        const uint64_t holder =
            jr_holders_read(recording, waiters[i], jr_holders_lock_of(recording, waiters[i]));
        if (holder != 0 && holder != waiters[i])
            (void)jr_map_set(&holders, waiters[i], holder);
    }
    jr_class_waits_add_holders(recording, &holders);
    return holders;
}

bool jr_deadlocks_have_new(struct jr_deadlocks *deadlocks, struct jr_recording *recording)
{
    if (++deadlocks->ticks % TICKS_A_SEARCH != 0)
        return false;
    struct jr_map holders = find_holders(recording);
    struct jr_map cycles = {0};
    bool has_new = false;
    for (size_t i = 0; i < holders.capacity; i++) {
        const uint64_t waiter = holders.slots[i].key;
        if (holders.slots[i].value == 0 || cycle_of(&holders, waiter) != waiter)
            continue;
        const uint64_t before = jr_map_get(&deadlocks->cycles, waiter);
        const uint64_t state = before < LASTING ? before + 1 : before;
        has_new |= jr_map_set(&cycles, waiter, state) && state == LASTING;
    }
    jr_map_free(&holders);
    jr_map_free(&deadlocks->cycles);
    deadlocks->cycles = cycles;
    return has_new;
}

void jr_deadlocks_accept(struct jr_deadlocks *deadlocks)
{
    for (size_t i = 0; i < deadlocks->cycles.capacity; i++)
        if (deadlocks->cycles.slots[i].value != NOT_SEEN)
            deadlocks->cycles.slots[i].value = ACCEPTED;
}

void jr_deadlocks_free(struct jr_deadlocks *deadlocks)
{
    jr_map_free(&deadlocks->cycles);
}
