/* Cycles among the lock waits that are still open when a JVM's trace ends. */
#include "trace/resolve/rules.h"

/* A holder that had let go would have been seen to by now. */
#define STALE_READINGS_ARE_OVER (100 * JR_MILLISECOND)

static const struct resolver_lock *awaited_lock(const struct jr_resolver *resolver,
                                                const struct resolver_thread *thread)
{
    const struct resolver_lock *lock =
        thread != NULL ? jr_slot_find(&resolver->locks, thread->lock) : NULL;
    return lock != NULL && thread->queue == &lock->contenders && !thread->is_timed ? lock : NULL;
}

/*
 * The thread that keeps this one waiting for good, if any. A holder cannot let go while it waits
 * itself, so a reading taken since then still stands.
 */
static const struct resolver_thread *blocker_of(const struct jr_resolver *resolver,
                                                const struct resolver_thread *thread)
{
    const struct resolver_lock *lock = awaited_lock(resolver, thread);
    const struct resolver_thread *holder =
        lock != NULL ? live_thread(resolver, lock->holder) : NULL;
    if (holder == thread || awaited_lock(resolver, holder) == NULL)
        return NULL;
    return lock->read_at >= holder->since ||
                   resolver->now - holder->since >= STALE_READINGS_ARE_OVER
               ? holder
               : NULL;
}

static void add_cycle(struct jr_resolver *resolver, const struct resolver_thread *member)
{
    struct jr_catalogue *catalogue = resolver->catalogue;
    const size_t known = catalogue->deadlocks.count;
    const uint32_t cycle = known == 0 ? 1 : catalogue->deadlocks.items[known - 1].cycle + 1;
    const struct resolver_thread *first = member;
    uint64_t since = member->since;
    for (const struct resolver_thread *at = blocker_of(resolver, member); at != member;
         at = blocker_of(resolver, at)) {
        first = at->id < first->id ? at : first;
        since = JR_MAX(since, at->since);
    }
    const struct resolver_thread *thread = first;
    do {
        const struct resolver_thread *holder = blocker_of(resolver, thread);
        check_memory(resolver, JR_PUSH(catalogue->deadlocks,
                                       (struct jr_deadlock){cycle, thread->id, thread->lock,
                                                            holder->id, since}));
        thread = holder;
    } while (thread != first);
}

void jr_resolve_deadlocks(struct jr_resolver *resolver, uint32_t first, uint32_t end)
{
    /* Each thread has one blocker at most, so a search that meets its own trail is in a cycle. */
    struct jr_map searches = {0};
    for (uint32_t search = first; search < end && !jr_failed(&resolver->error); search++) {
        const struct resolver_thread *thread = blocker_of(resolver, live_thread(resolver, search));
        while (thread != NULL && jr_map_get(&searches, thread->id) == 0 &&
               !jr_failed(&resolver->error)) {
            check_memory(resolver, jr_map_set(&searches, thread->id, search));
            thread = blocker_of(resolver, thread);
        }
        if (thread != NULL && jr_map_get(&searches, thread->id) == search &&
            !jr_failed(&resolver->error))
            add_cycle(resolver, thread);
    }
    jr_map_free(&searches);
}
