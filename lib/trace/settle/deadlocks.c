/* Cycles among the lock waits that are still open when a JVM's trace ends. */
#include "trace/settle/settler.h"

/* A holder that had let go would have been seen to by now. */
#define STALE_READINGS_ARE_OVER (100 * JR_MILLISECOND)

static const struct settled_lock *awaited_lock(const struct jr_settler *settler,
                                               const struct settled_thread *thread)
{
    const struct settled_lock *lock =
        thread != NULL ? jr_slot_find(&settler->locks, thread->lock) : NULL;
    return lock != NULL && thread->queue == &lock->contenders && !thread->is_timed ? lock : NULL;
}

/*
 * The thread that keeps this one waiting for good, if any. A holder cannot let go while it waits
 * itself, so a reading taken since then still stands.
 */
static const struct settled_thread *blocker_of(const struct jr_settler *settler,
                                               const struct settled_thread *thread)
{
    const struct settled_lock *lock = awaited_lock(settler, thread);
    const struct settled_thread *holder = lock != NULL ? live_thread(settler, lock->holder) : NULL;
    if (holder == thread || awaited_lock(settler, holder) == NULL)
        return NULL;
    return lock->read_at >= holder->since || settler->now - holder->since >= STALE_READINGS_ARE_OVER
               ? holder
               : NULL;
}

static void add_cycle(struct jr_settler *settler, const struct settled_thread *member)
{
    struct jr_catalogue *catalogue = settler->catalogue;
    const size_t known = catalogue->deadlocks.count;
    const uint32_t cycle = known == 0 ? 1 : catalogue->deadlocks.items[known - 1].cycle + 1;
    const struct settled_thread *first = member;
    uint64_t since = member->since;
    for (const struct settled_thread *at = blocker_of(settler, member); at != member;
         at = blocker_of(settler, at)) {
        first = at->id < first->id ? at : first;
        since = JR_MAX(since, at->since);
    }
    const struct settled_thread *thread = first;
    do {
        const struct settled_thread *holder = blocker_of(settler, thread);
        check_memory(settler, JR_PUSH(catalogue->deadlocks,
                                      (struct jr_deadlock){cycle, thread->id, thread->lock,
                                                           holder->id, since}));
        thread = holder;
    } while (thread != first);
}

void jr_settle_deadlocks(struct jr_settler *settler, const jr_id_table *ids)
{
    /* Each thread has one blocker at most, so a search that meets its own trail is in a cycle. */
    struct jr_map searches = {0};
    for (size_t search = 1; search < ids->count && !jr_failed(&settler->error); search++) {
        const struct settled_thread *thread =
            blocker_of(settler, live_thread(settler, ids->items[search]));
        while (thread != NULL && jr_map_get(&searches, thread->id) == 0 &&
               !jr_failed(&settler->error)) {
            check_memory(settler, jr_map_set(&searches, thread->id, search));
            thread = blocker_of(settler, thread);
        }
        if (thread != NULL && jr_map_get(&searches, thread->id) == search &&
            !jr_failed(&settler->error))
            add_cycle(settler, thread);
    }
    jr_map_free(&searches);
}
