/*
 * What each wait and wake-up says about thread states and lock holders.
 * Which notes are opened here must not depend on any note's answer.
 */
#include "trace/settle/settler.h"

/* The answers to a notify's note. With none, the waiter never ran again. */
enum {
    NOTIFY_WOKE_IT,
    NOTIFY_CAME_TOO_LATE
};

static bool is_blocked_on(const struct settled_thread *thread, uint32_t lock)
{
    return thread->state == JR_BLOCKED && thread->lock == lock;
}

static void acquire(struct jr_settler *settler, struct settled_thread *thread, uint32_t lock)
{
    /* The notifier has its own arrow. */
    if (is_blocked_on(thread, lock) && thread->blamed != 0 && thread->blamed != thread->notifier &&
        settler->catalogue->locks.items[lock].kind == JR_LOCK_MONITOR)
        jr_settle_arrow(settler, JR_ARROW_HAND_OFF, thread->blamed, thread->id, settler->now);
    thread->notifier = 0;
    if (thread->state != JR_RUNNING)
        jr_settle_state(settler, thread, JR_RUNNING, 0, 0);
    if (settler->catalogue->locks.items[lock].kind != JR_LOCK_JUC_SHARED)
        jr_settle_holder(settler, lock, thread->id);
}

/* HotSpot wakes the longest waiter first, and sends no event as it queues for the monitor. */
static void notify_one(struct jr_settler *settler, const struct settled_thread *notifier,
                       struct settled_thread *waiter)
{
    struct jr_note note;
    waiter->notify_note = jr_note_open(&settler->notes, &note);
    if (note.is_answered && note.value == NOTIFY_CAME_TOO_LATE) {
        jr_settle_leave_queue(settler, waiter);
        return;
    }
    jr_settle_arrow(settler, JR_ARROW_NOTIFY, notifier->id, waiter->id, note.time);
    jr_settle_state(settler, waiter, JR_BLOCKED, waiter->lock, notifier->id);
    waiter->notifier = notifier->id;
}

static void notify(struct jr_settler *settler, const struct settled_thread *notifier,
                   const struct jr_event *event)
{
    const uint32_t id = (uint32_t)event->notify.lock;
    jr_settle_holder(settler, id, notifier->id);
    const struct settled_lock *lock = NULL;
    while ((lock = jr_slot_find(&settler->locks, id)) != NULL && lock->wait_set.first != NULL) {
        notify_one(settler, notifier, lock->wait_set.first);
        if (!event->notify.all)
            break;
    }
}

/* A sleeping virtual thread is unparked by a timer, which leaves it no permit. */
static bool sleeps_by_parking(const struct jr_settler *settler, const struct settled_thread *thread)
{
    return thread->state == JR_SLEEPING &&
           settler->catalogue->threads.items[thread->id].kind == JR_THREAD_VIRTUAL;
}

/* An unpark that comes before its park leaves a permit, and a later one takes its place. */
static void unpark(struct jr_settler *settler, const struct settled_thread *waker,
                   struct settled_thread *target)
{
    if (target == NULL || target == waker || target->join_note != 0 ||
        sleeps_by_parking(settler, target) ||
        (target->unpark_note != 0 && !(target->unpark_came_first && target->state == JR_PARKED)))
        return;
    target->unpark_note = jr_settle_hope(settler, JR_ARROW_UNPARK, waker->id, target->id);
    target->unpark_came_first = target->state != JR_PARKED;
}

/* A virtual thread may wake from a wait, and only later get its monitor back. */
static bool reenters_later(struct jr_settler *settler, struct settled_thread *thread)
{
    if (settler->catalogue->threads.items[thread->id].kind != JR_THREAD_VIRTUAL)
        return false;
    struct jr_note note;
    thread->reentry_note = jr_note_open(&settler->notes, &note);
    thread->reentered_lock = thread->lock;
    return note.is_answered;
}

static void wake(struct jr_settler *settler, struct settled_thread *thread,
                 enum jr_wake_cause cause)
{
    struct jr_notes *notes = &settler->notes;
    const bool was_woken = cause == JR_WAKE_OTHER;
    const bool was_in_wait = thread->state == JR_WAITING || thread->notify_note != 0;
    const bool was_notified = was_woken && thread->notify_note != 0;
    jr_note_answer(notes, thread->notify_note, settler->now,
                   was_woken ? NOTIFY_WOKE_IT : NOTIFY_CAME_TOO_LATE);
    if (was_woken)
        jr_note_answer(notes, thread->join_note, settler->now, 0);
    if (was_woken && thread->state == JR_PARKED && thread->join_note == 0)
        jr_note_answer(notes, thread->unpark_note, settler->now, 0);
    if (thread->state == JR_PARKED)
        thread->unpark_note = 0;
    thread->notify_note = thread->join_note = 0;

    if (was_in_wait && reenters_later(settler, thread)) {
        if (thread->state != JR_BLOCKED)
            jr_settle_state(settler, thread, JR_BLOCKED, thread->lock, 0);
    } else if (was_notified) {
        acquire(settler, thread, thread->lock);
    } else if (thread->state != JR_RUNNING) {
        thread->notifier = 0;
        jr_settle_state(settler, thread, JR_RUNNING, 0, 0);
    }
}

static void begin_wait(struct jr_settler *settler, struct settled_thread *thread,
                       const struct jr_event *event)
{
    thread->notify_note = thread->join_note = thread->notifier = 0;
    if (event->kind == JR_EVENT_BLOCK) {
        jr_settle_state(settler, thread, JR_BLOCKED, (uint32_t)event->block.lock,
                        (uint32_t)event->block.holder);
    } else if (event->kind == JR_EVENT_WAIT) {
        jr_settle_holder(settler, (uint32_t)event->wait.lock, thread->id);
        jr_settle_state(settler, thread, JR_WAITING, (uint32_t)event->wait.lock, 0);
        jr_settle_await(settler, thread, (uint32_t)event->wait.joined);
    } else if (event->kind == JR_EVENT_PARK) {
        jr_settle_state(settler, thread, JR_PARKED, (uint32_t)event->park.lock,
                        (uint32_t)event->park.holder);
        thread->is_timed = event->park.timed != 0;
        jr_settle_await(settler, thread, (uint32_t)event->park.joined);
    } else {
        jr_settle_state(settler, thread, JR_SLEEPING, 0, 0);
    }
}

void jr_settle_wait_event(struct jr_settler *settler, struct settled_thread *thread,
                          const struct jr_event *event)
{
    if (event->kind == JR_EVENT_ACQUIRE && event->acquire.lock == thread->reentered_lock)
        jr_note_answer(&settler->notes, thread->reentry_note, settler->now, 0);
    thread->reentry_note = 0;

    switch (event->kind) {
    case JR_EVENT_ACQUIRE:
        acquire(settler, thread, (uint32_t)event->acquire.lock);
        break;
    case JR_EVENT_WAKE:
        wake(settler, thread, (enum jr_wake_cause)event->wake.cause);
        break;
    case JR_EVENT_NOTIFY:
        notify(settler, thread, event);
        break;
    case JR_EVENT_UNPARK:
        unpark(settler, thread, live_thread(settler, event->unpark.target));
        break;
    default:
        begin_wait(settler, thread, event);
    }
}
