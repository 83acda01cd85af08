/*
 * What each wait and wake-up says about thread states and lock holders.
 * Which questions are asked here must not depend on any question's answer.
 */
#include "trace/resolve/rules.h"

/* The answers to a notify's question. With none, the waiter never ran again. */
enum {
    NOTIFY_WOKE_IT,
    NOTIFY_CAME_TOO_LATE
};

static bool is_blocked_on(const struct resolver_thread *thread, uint32_t lock)
{
    return thread->state == JR_BLOCKED && thread->lock == lock;
}

static void acquire(struct jr_resolver *resolver, struct resolver_thread *thread, uint32_t lock)
{
    /* The notifier has its own arrow. */
    if (is_blocked_on(thread, lock) && thread->blamed != 0 && thread->blamed != thread->notifier &&
        resolver->catalogue->locks.items[lock].kind == JR_LOCK_MONITOR)
        jr_resolve_arrow(resolver, JR_ARROW_HAND_OFF, thread->blamed, thread->id, resolver->now);
    thread->notifier = 0;
    if (thread->state != JR_RUNNING)
        jr_resolve_state(resolver, thread, JR_RUNNING, 0, 0);
    if (resolver->catalogue->locks.items[lock].kind != JR_LOCK_JUC_SHARED)
        jr_resolve_holder(resolver, lock, thread->id);
}

/* HotSpot wakes the longest waiter first, and sends no event as it queues for the monitor. */
static void notify_one(struct jr_resolver *resolver, const struct resolver_thread *notifier,
                       struct resolver_thread *waiter, uint32_t frame)
{
    struct jr_answer answer;
    jr_resolve_waker_stack(resolver, notifier, waiter, frame);
    waiter->notify_question = ask(resolver, JR_QUESTION_NOTIFY, waiter->id, &answer);
    if (answer.is_known && answer.value == NOTIFY_CAME_TOO_LATE) {
        jr_resolve_leave_queue(resolver, waiter);
        return;
    }
    jr_resolve_arrow(resolver, JR_ARROW_NOTIFY, notifier->id, waiter->id, answer.time);
    waiter->notifier = notifier->id;
    jr_resolve_state(resolver, waiter, JR_BLOCKED, waiter->lock, notifier->id);
}

static void notify(struct jr_resolver *resolver, const struct resolver_thread *notifier,
                   const struct jr_event *event)
{
    const uint32_t id = (uint32_t)event->notify.lock;
    jr_resolve_holder(resolver, id, notifier->id);
    const struct resolver_lock *lock = NULL;
    while ((lock = jr_slot_find(&resolver->locks, id)) != NULL && lock->wait_set.first != NULL) {
        notify_one(resolver, notifier, lock->wait_set.first, (uint32_t)event->notify.frame);
        if (!event->notify.all)
            break;
    }
}

/* A sleeping virtual thread is unparked by a timer, which leaves it no permit. */
static bool sleeps_by_parking(const struct jr_resolver *resolver,
                              const struct resolver_thread *thread)
{
    return thread->state == JR_SLEEPING &&
           resolver->catalogue->threads.items[thread->id].kind == JR_THREAD_VIRTUAL;
}

/* An unpark that comes before its park leaves a permit, and a later one takes its place. */
static void unpark(struct jr_resolver *resolver, const struct resolver_thread *waker,
                   struct resolver_thread *target, uint32_t frame)
{
    if (target != NULL && target->state == JR_PARKED)
        jr_resolve_waker_stack(resolver, waker, target, frame);
    if (target == NULL || target == waker || target->join_question != 0 ||
        sleeps_by_parking(resolver, target) ||
        (target->unpark_question != 0 &&
         !(target->unpark_came_first && target->state == JR_PARKED)))
        return;
    target->unpark_question =
        jr_resolve_ask_arrow(resolver, JR_QUESTION_UNPARK, JR_ARROW_UNPARK, waker->id, target->id);
    target->unpark_came_first = target->state != JR_PARKED;
}

/* A virtual thread may wake from a wait, and only later get its monitor back. */
static bool reenters_later(struct jr_resolver *resolver, struct resolver_thread *thread)
{
    if (resolver->catalogue->threads.items[thread->id].kind != JR_THREAD_VIRTUAL)
        return false;
    struct jr_answer answer;
    thread->reentry_question = ask(resolver, JR_QUESTION_REENTRY, thread->id, &answer);
    thread->reentered_lock = thread->lock;
    return answer.is_known;
}

static void wake(struct jr_resolver *resolver, struct resolver_thread *thread,
                 enum jr_wake_cause cause)
{
    struct jr_questions *questions = &resolver->questions;
    const bool was_woken = cause == JR_WAKE_OTHER;
    const bool was_in_wait = thread->state == JR_WAITING || thread->notify_question != 0;
    const bool was_notified = was_woken && thread->notify_question != 0;
    jr_question_answer(questions, thread->notify_question, resolver->now,
                       was_woken ? NOTIFY_WOKE_IT : NOTIFY_CAME_TOO_LATE);
    if (was_woken)
        jr_question_answer(questions, thread->join_question, resolver->now, 0);
    if (was_woken && thread->state == JR_PARKED && thread->join_question == 0)
        jr_question_answer(questions, thread->unpark_question, resolver->now, 0);
    if (thread->state == JR_PARKED)
        thread->unpark_question = 0;
    thread->notify_question = thread->join_question = 0;

    if (was_in_wait && reenters_later(resolver, thread)) {
        if (thread->state != JR_BLOCKED)
            jr_resolve_state(resolver, thread, JR_BLOCKED, thread->lock, 0);
    } else if (was_notified) {
        acquire(resolver, thread, thread->lock);
    } else if (thread->state != JR_RUNNING) {
        thread->notifier = 0;
        jr_resolve_state(resolver, thread, JR_RUNNING, 0, 0);
    }
}

static void begin_wait(struct jr_resolver *resolver, struct resolver_thread *thread,
                       const struct jr_event *event)
{
    thread->notify_question = thread->join_question = thread->notifier = 0;
    const uint64_t contended = event->kind == JR_EVENT_BLOCK  ? event->block.lock
                               : event->kind == JR_EVENT_PARK ? event->park.lock
                                                              : 0;
    jr_resolve_stacks_begin(resolver, thread, (uint32_t)contended);
    if (event->kind == JR_EVENT_BLOCK) {
        jr_resolve_state(resolver, thread, JR_BLOCKED, (uint32_t)event->block.lock,
                         (uint32_t)event->block.holder);
    } else if (event->kind == JR_EVENT_WAIT) {
        jr_resolve_holder(resolver, (uint32_t)event->wait.lock, thread->id);
        jr_resolve_state(resolver, thread, JR_WAITING, (uint32_t)event->wait.lock, 0);
        jr_resolve_await(resolver, thread, (uint32_t)event->wait.joined);
    } else if (event->kind == JR_EVENT_PARK) {
        jr_resolve_state(resolver, thread, JR_PARKED, (uint32_t)event->park.lock,
                         (uint32_t)event->park.holder);
        thread->is_timed = event->park.timed != 0;
        jr_resolve_await(resolver, thread, (uint32_t)event->park.joined);
    } else {
        jr_resolve_state(resolver, thread, JR_SLEEPING, 0, 0);
    }
}

void jr_resolve_wait_event(struct jr_resolver *resolver, struct resolver_thread *thread,
                           const struct jr_event *event)
{
    if (event->kind == JR_EVENT_ACQUIRE && event->acquire.lock == thread->reentered_lock)
        jr_question_answer(&resolver->questions, thread->reentry_question, resolver->now, 0);
    thread->reentry_question = 0;

    switch (event->kind) {
    case JR_EVENT_ACQUIRE:
        jr_resolve_stacks_end(resolver, thread, true);
        acquire(resolver, thread, (uint32_t)event->acquire.lock);
        break;
    case JR_EVENT_WAKE:
        jr_resolve_stacks_end(resolver, thread, event->wake.cause == JR_WAKE_OTHER);
        wake(resolver, thread, (enum jr_wake_cause)event->wake.cause);
        break;
    case JR_EVENT_NOTIFY:
        notify(resolver, thread, event);
        break;
    case JR_EVENT_UNPARK:
        unpark(resolver, thread, live_thread(resolver, event->unpark.target),
               (uint32_t)event->unpark.frame);
        break;
    default:
        begin_wait(resolver, thread, event);
    }
}
