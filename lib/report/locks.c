#include "report/locks.h"

void jr_share_add(struct jr_groups *shares, bool by_waiter, struct jr_waiter *waiters,
                  const struct jr_live_thread *thread, uint64_t time, struct jr_error *error)
{
    const struct jr_group_key key =
        JR_KEY(thread->lock, by_waiter ? thread->id : 0, by_waiter ? jr_innermost(thread) : 0,
               thread->holder, thread->holder_method);
    uint64_t *sum = jr_groups_at(shares, key, error)->sum;
    struct jr_waiter *waiter = &waiters[thread->id];
    /* A window may open in the middle of a wait. */
    if (!thread->share_continues || waiter->waits == 0) {
        waiter->waits++;
        sum[JR_SHARE_WAITS_BEGUN]++;
    }
    sum[JR_SHARE_WAIT_NS] += time - thread->share_since;
    sum[JR_SHARE_WAITS] += sum[JR_SHARE_LAST_WAIT] != waiter->waits;
    sum[JR_SHARE_LAST_WAIT] = waiter->waits;
}

bool jr_cycle_next(const struct jr_query *query, struct jr_cycle *cycle)
{
    const struct jr_deadlock *edges = query->catalogue->deadlocks.items;
    const size_t count = query->catalogue->deadlocks.count;
    while ((cycle->first = cycle->end) < count) {
        const struct jr_deadlock *first = &edges[cycle->first];
        bool selected = false;
        for (; cycle->end < count && edges[cycle->end].cycle == first->cycle; cycle->end++)
            selected |= query->selection->threads[edges[cycle->end].thread];
        if (selected && first->since <= query->selection->to)
            return true;
    }
    return false;
}
