/* Thread states, and each lock wait's split among the threads that held the lock. */
#include "trace/settle/settler.h"

/*
 * A change of holder starts a share for every contender, so a convoy of n makes n * n / 2.
 * Past this allowance they blame nobody instead, which keeps the trace linear.
 */
enum {
    SHARES_AT_FIRST = 1 << 22,
    SHARES_A_CHANGE = 64
};

static void enqueue(struct thread_queue *queue, struct settled_thread *thread)
{
    thread->queue = queue;
    thread->previous = queue->last;
    thread->next = NULL;
    *(queue->last != NULL ? &queue->last->next : &queue->first) = thread;
    queue->last = thread;
    queue->count++;
}

void jr_settle_leave_queue(struct jr_settler *settler, struct settled_thread *thread)
{
    struct thread_queue *queue = thread->queue;
    if (queue == NULL)
        return;
    *(thread->previous != NULL ? &thread->previous->next : &queue->first) = thread->next;
    *(thread->next != NULL ? &thread->next->previous : &queue->last) = thread->previous;
    queue->count--;
    thread->queue = NULL;

    const struct settled_lock *lock = settler->locks.items[thread->lock];
    if (queue == &lock->contenders) {
        struct jr_lock *entry = &settler->catalogue->locks.items[thread->lock];
        tally(settler, &entry->waits, 1);
        tally(settler, &entry->wait_ns, settler->now - thread->since);
    }
    if (lock->contenders.count + lock->wait_set.count == 0)
        jr_slot_drop(&settler->locks, thread->lock, free);
}

static uint32_t running_method(struct jr_settler *settler, uint32_t id)
{
    const struct settled_thread *thread = live_thread(settler, id);
    if (thread == NULL || thread->is_lost)
        return 0;
    jr_walk_thread(&settler->walk, id, settler->now);
    return thread->stack.count == 0
               ? 0
               : thread->stack.items[thread->stack.count - 1].step - JR_STEP_ENTRY;
}

static void emit_state(struct jr_settler *settler, const struct settled_thread *thread,
                       uint32_t holder_method, bool continued)
{
    jr_settle_emit(settler, thread->id,
                   (struct jr_event){.kind = JR_EVENT_STATE,
                                     .state = {thread->state, thread->lock, thread->blamed,
                                               holder_method, continued}});
}

void jr_settle_state(struct jr_settler *settler, struct settled_thread *thread,
                     enum jr_thread_state state, uint32_t lock, uint32_t holder)
{
    jr_settle_leave_queue(settler, thread);
    thread->state = state;
    thread->since = settler->now;
    thread->lock = lock;
    thread->blamed = 0;
    thread->is_timed = false;
    thread->joined = 0;

    struct settled_lock *settled =
        lock != 0 ? jr_slot_get(&settler->locks, lock, sizeof *settled) : NULL;
    check_memory(settler, lock == 0 || settled != NULL);
    if (settled != NULL && state == JR_WAITING) {
        enqueue(&settled->wait_set, thread);
    } else if (settled != NULL) {
        /* With no contender, acquisitions went unseen, and the last holder means nothing. */
        if (settled->contenders.count == 0) {
            settled->holder = 0;
            settled->is_blurred = false;
        }
        if (holder != 0 && holder != thread->id) {
            jr_settle_holder(settler, lock, holder);
            thread->blamed = settled->is_blurred ? 0 : holder;
        }
        enqueue(&settled->contenders, thread);
        settled->has_unblamed |= thread->blamed == 0;
    }
    emit_state(settler, thread, running_method(settler, thread->blamed), false);
}

static void blame(struct jr_settler *settler, struct settled_lock *lock, uint32_t holder)
{
    const uint32_t method = running_method(settler, holder);
    for (struct settled_thread *waiter = lock->contenders.first; waiter != NULL;
         waiter = waiter->next) {
        /* A contender that is read as the holder has just won, and is about to say so. */
        if (waiter->blamed == holder || waiter->id == holder)
            continue;
        waiter->blamed = holder;
        emit_state(settler, waiter, method, true);
    }
    settler->shares_spent += lock->contenders.count;
    lock->has_unblamed = false;
}

void jr_settle_holder(struct jr_settler *settler, uint32_t lock, uint32_t holder)
{
    struct settled_lock *settled = jr_slot_find(&settler->locks, lock);
    if (settled == NULL)
        return;
    settled->read_at = settler->now;
    if (settled->holder == holder && !settled->has_unblamed)
        return;
    settled->holder = holder;
    settler->shares_earned += SHARES_A_CHANGE;
    const bool affordable = settled->contenders.count <= SHARES_A_CHANGE ||
                            settler->shares_spent + settled->contenders.count <=
                                SHARES_AT_FIRST + settler->shares_earned;
    if (affordable || !settled->is_blurred)
        blame(settler, settled, affordable ? holder : 0);
    settled->is_blurred = !affordable;

    const uint32_t jvm = settler->catalogue->locks.items[lock].jvm;
    if (JR_EXTEND(settler->blurred_changes, jvm + 1U))
        tally(settler, &settler->blurred_changes.items[jvm], !affordable);
}

void jr_settle_remark_on_blur(struct jr_settler *settler)
{
    for (uint32_t jvm = 0; jvm < settler->blurred_changes.count; jvm++) {
        if (settler->blurred_changes.items[jvm] == 0)
            continue;
        const struct jr_event remark = {
            .kind = JR_EVENT_REMARK,
            .remark = {.kind = JR_REMARK_UNBLAMED, .count = settler->blurred_changes.items[jvm]}};
        check_memory(settler, jr_catalogue_add_remark(settler->catalogue, jvm, &remark));
    }
}
