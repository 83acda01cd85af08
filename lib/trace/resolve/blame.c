/* Thread states, and each lock wait's split among the threads that held the lock. */
#include "trace/resolve/rules.h"

/*
 * A share is the stretch of a wait that one holder is to blame for. Each change of holder starts a
 * new share for every contender, so a queue of n threads makes n * n / 2 of them as it drains. To
 * keep the trace's size linear there is a budget: so many at first, and so many more for each
 * change. While it is spent, the contenders of a crowded lock blame nobody.
 */
enum {
    SHARES_AT_FIRST = 1 << 22,
    SHARES_A_CHANGE = 64
};

static void enqueue(struct thread_queue *queue, struct resolver_thread *thread)
{
    thread->queue = queue;
    thread->previous = queue->last;
    thread->next = NULL;
    *(queue->last != NULL ? &queue->last->next : &queue->first) = thread;
    queue->last = thread;
    queue->count++;
}

void jr_resolve_leave_queue(struct jr_resolver *resolver, struct resolver_thread *thread)
{
    struct thread_queue *queue = thread->queue;
    if (queue == NULL)
        return;
    *(thread->previous != NULL ? &thread->previous->next : &queue->first) = thread->next;
    *(thread->next != NULL ? &thread->next->previous : &queue->last) = thread->previous;
    queue->count--;
    thread->queue = NULL;

    const struct resolver_lock *lock = resolver->locks.items[thread->lock];
    if (queue == &lock->contenders) {
        struct jr_lock *entry = &resolver->catalogue->locks.items[thread->lock];
        tally(resolver, &entry->waits, 1);
        tally(resolver, &entry->wait_ns, resolver->now - thread->since);
    }
    if (lock->contenders.count + lock->wait_set.count == 0)
        jr_slot_drop(&resolver->locks, thread->lock, free);
}

static uint32_t running_method(struct jr_resolver *resolver, uint32_t id)
{
    const struct resolver_thread *thread = live_thread(resolver, id);
    if (thread == NULL || thread->is_lost)
        return 0;
    jr_walk_thread(&resolver->walk, id, resolver->now);
    return thread->stack.count == 0
               ? 0
               : thread->stack.items[thread->stack.count - 1].step - JR_STEP_ENTRY;
}

static void emit_state(struct jr_resolver *resolver, const struct resolver_thread *thread,
                       uint32_t holder_method, bool continued)
{
    const bool waits = thread->state != JR_RUNNING;
    const uint32_t holder = thread->activity.state_shows_wake ? 0 : thread->blamed;
    emit(resolver, thread->id,
         (struct jr_event){.kind = JR_EVENT_STATE,
                           .state = {thread->state, thread->lock, holder, holder_method, continued,
                                     waits ? thread->stacks.frame : 0,
                                     waits ? jr_resolve_waker_frame(resolver, thread) : 0}});
}

void jr_resolve_state(struct jr_resolver *resolver, struct resolver_thread *thread,
                      enum jr_thread_state state, uint32_t lock, uint32_t holder)
{
    const bool shows_running = thread->activity.state_shows_wake && !is_in_lock_wait(thread);
    jr_resolve_leave_queue(resolver, thread);
    thread->state = state;
    thread->since = resolver->now;
    thread->lock = lock;
    thread->blamed = 0;
    thread->is_timed = false;
    thread->joined = 0;

    struct resolver_lock *awaited =
        lock != 0 ? jr_slot_get(&resolver->locks, lock, sizeof *awaited) : NULL;
    check_memory(resolver, lock == 0 || awaited != NULL);
    if (awaited != NULL && state == JR_WAITING) {
        enqueue(&awaited->wait_set, thread);
    } else if (awaited != NULL) {
        /* With no contender, acquisitions went unseen, and the last holder means nothing. */
        if (awaited->contenders.count == 0) {
            awaited->holder = 0;
            awaited->blames_nobody = false;
        }
        if (holder != 0 && holder != thread->id) {
            jr_resolve_holder(resolver, lock, holder);
            thread->blamed = awaited->blames_nobody ? 0 : holder;
        }
        enqueue(&awaited->contenders, thread);
        awaited->has_unblamed |= thread->blamed == 0;
    }
    const bool is_shown = state == JR_RUNNING && shows_running;
    thread->activity.state_shows_wake = false;
    if (!is_shown)
        emit_state(resolver, thread, running_method(resolver, thread->blamed), false);
    jr_resolve_activity_of_state(resolver, thread, state);
}

void jr_resolve_show_wake(struct jr_resolver *resolver, struct resolver_thread *thread, bool woken)
{
    if (is_in_lock_wait(thread)) {
        thread->activity.state_shows_wake = woken;
        emit_state(resolver, thread, woken ? 0 : running_method(resolver, thread->blamed), true);
    } else if (woken && thread->activity.is_unmounted && thread->state != JR_RUNNING) {
        thread->activity.state_shows_wake = true;
        emit(resolver, thread->id, (struct jr_event){.kind = JR_EVENT_STATE});
        jr_resolve_activity_of_state(resolver, thread, JR_RUNNING);
    }
}

static void blame(struct jr_resolver *resolver, struct resolver_lock *lock, uint32_t holder)
{
    const uint32_t method = running_method(resolver, holder);
    for (struct resolver_thread *waiter = lock->contenders.first; waiter != NULL;
         waiter = waiter->next) {
        /* A contender that is read as the holder has just won, and is about to say so. */
        if (waiter->blamed == holder || waiter->id == holder)
            continue;
        waiter->blamed = holder;
        if (!waiter->activity.state_shows_wake)
            emit_state(resolver, waiter, method, true);
    }
    resolver->shares_spent += lock->contenders.count;
    lock->has_unblamed = false;
}

void jr_resolve_holder(struct jr_resolver *resolver, uint32_t lock, uint32_t holder)
{
    struct resolver_lock *awaited = jr_slot_find(&resolver->locks, lock);
    if (awaited == NULL)
        return;
    awaited->read_at = resolver->now;
    if (awaited->holder == holder && !awaited->has_unblamed)
        return;
    awaited->holder = holder;
    resolver->shares_earned += SHARES_A_CHANGE;
    const bool affordable = awaited->contenders.count <= SHARES_A_CHANGE ||
                            resolver->shares_spent + awaited->contenders.count <=
                                SHARES_AT_FIRST + resolver->shares_earned;
    if (affordable || !awaited->blames_nobody)
        blame(resolver, awaited, affordable ? holder : 0);
    awaited->blames_nobody = !affordable;

    const uint32_t jvm = resolver->catalogue->locks.items[lock].jvm;
    if (JR_EXTEND(resolver->unblamed_changes, jvm + 1U))
        tally(resolver, &resolver->unblamed_changes.items[jvm], !affordable);
}

void jr_resolve_remark_on_unblamed(struct jr_resolver *resolver)
{
    for (uint32_t jvm = 0; jvm < resolver->unblamed_changes.count; jvm++) {
        if (resolver->unblamed_changes.items[jvm] == 0)
            continue;
        const struct jr_event remark = {
            .kind = JR_EVENT_REMARK,
            .remark = {.kind = JR_REMARK_UNBLAMED, .count = resolver->unblamed_changes.items[jvm]}};
        check_memory(resolver, jr_catalogue_add_remark(resolver->catalogue, jvm, &remark));
    }
}
