/* What each wait and wake-up says about thread states, lock holders and who woke whom. */
#include "trace/resolve/stacks.h"
#include "trace/resolve/states.h"
#include "trace/resolve/threads.h"

/* These are the answers to a notify's question. With none, the waiter never ran again. */
enum {
    NOTIFY_WOKE_IT,
    NOTIFY_CAME_TOO_LATE
};

struct thread_waits {
    /* The thread's coming events will answer these. */
    uint64_t notify_question, join_question, unpark_question, reentry_question;
    bool unpark_came_first;
    uint32_t reentered_lock;
    uint32_t joined; /* the thread that it awaits in Thread.join */
    JR_ARRAY(uint32_t) joiners;
};

struct jvm_waits {
    struct jr_map start_questions; /* by the thread to be started */
    struct jr_map early_joiners;   /* by a thread that was joined before it began */
};

/* Asks when the arrow ends, and draws it if it ever does. Returns the question's id. */
static uint64_t ask_arrow(struct jr_resolver *resolver, enum jr_question_kind question,
                          enum jr_arrow_kind kind, uint32_t from, uint32_t to)
{
    struct jr_answer end;
    const uint64_t id = ask(resolver, question, to, &end);
    if (end.is_known)
        jr_emit_arrow(resolver, kind, from, to, end.time);
    return id;
}

static void take_start(struct jr_resolver *resolver, struct resolved_thread *thread,
                       const struct jr_event *event)
{
    struct jr_map *starts = &thread->jvm->waits->start_questions;
    const uint32_t child = (uint32_t)event->spawn.child;
    if (event->kind == JR_EVENT_SWITCH) {
        /* With any later switch, the thread's first records were lost. */
        const uint64_t question = jr_map_take(starts, thread->id);
        answer_now(resolver, event->switch_to.sequence == 0 ? question : 0, 0);
    } else if (child != 0 && jr_map_get(starts, child) == 0) {
        check_memory(resolver, jr_map_set(starts, child,
                                          ask_arrow(resolver, JR_QUESTION_START, JR_ARROW_START,
                                                    thread->id, child)));
    }
}

static void release_joiner(struct jr_resolver *resolver, uint32_t ended, uint64_t id)
{
    const struct resolved_thread *joiner = live_thread(resolver, id);
    if (joiner != NULL && joiner->waits->joined == ended && joiner->waits->join_question == 0)
        joiner->waits->join_question =
            ask_arrow(resolver, JR_QUESTION_JOIN, JR_ARROW_JOIN, ended, joiner->id);
}

static void join(struct jr_resolver *resolver, struct resolved_thread *thread, uint32_t joined)
{
    const struct resolved_thread *awaited = live_thread(resolver, joined);
    thread->waits->joined = joined;
    /* A thread's end is recorded a moment before a joiner can see it. */
    if (jr_has_ended(resolver, joined))
        release_joiner(resolver, joined, thread->id);
    else if (awaited == NULL && joined != 0)
        check_memory(resolver, jr_map_set(&thread->jvm->waits->early_joiners, joined, thread->id));
    if (awaited == NULL)
        return;
    struct thread_waits *other = awaited->waits;
    if (other->joiners.count == 0 || other->joiners.items[other->joiners.count - 1] != thread->id)
        check_memory(resolver, JR_PUSH(other->joiners, thread->id));
}

static void end_thread(struct jr_resolver *resolver, struct resolved_thread *thread)
{
    if (!jr_has_ended(resolver, thread->id))
        return;
    release_joiner(resolver, thread->id,
                   jr_map_take(&thread->jvm->waits->early_joiners, thread->id));
    for (size_t i = 0; i < thread->waits->joiners.count; i++)
        release_joiner(resolver, thread->id, thread->waits->joiners.items[i]);
}

static void run_again(struct jr_resolver *resolver, struct resolved_thread *thread)
{
    if (jr_state_of(thread)->state != JR_RUNNING)
        jr_set_state(resolver, thread, (struct thread_state){.state = JR_RUNNING});
}

static void acquire(struct jr_resolver *resolver, struct resolved_thread *thread, uint32_t lock)
{
    const struct thread_state *now = jr_state_of(thread);
    const enum jr_lock_kind kind = resolver->catalogue->locks.items[lock].kind;
    /* The notifier has its own arrow. */
    if (now->state == JR_BLOCKED && now->lock == lock && now->holder != 0 &&
        now->holder != now->notifier && kind == JR_LOCK_MONITOR)
        jr_emit_arrow(resolver, JR_ARROW_HAND_OFF, now->holder, thread->id, resolver->now);
    run_again(resolver, thread);
    if (kind != JR_LOCK_JUC_SHARED)
        jr_set_holder(resolver, lock, thread->id);
}

/* HotSpot wakes the longest waiter first, and sends no event as it queues for the monitor. */
static void notify(struct jr_resolver *resolver, const struct resolved_thread *notifier,
                   const struct jr_event *event)
{
    const uint32_t lock = (uint32_t)event->notify.lock;
    jr_set_holder(resolver, lock, notifier->id);
    for (struct resolved_thread *waiter; (waiter = jr_first_waiter(resolver, lock)) != NULL;) {
        struct jr_answer wake;
        jr_see_waker(resolver, notifier, waiter,
                     jr_stack_from(event->notify.frame, event->notify.inferred));
        waiter->waits->notify_question = ask(resolver, JR_QUESTION_NOTIFY, waiter->id, &wake);
        if (wake.is_known && wake.value == NOTIFY_CAME_TOO_LATE) {
            jr_leave_queue(resolver, waiter);
        } else {
            jr_emit_arrow(resolver, JR_ARROW_NOTIFY, notifier->id, waiter->id, wake.time);
            jr_set_state(
                resolver, waiter,
                (struct thread_state){JR_BLOCKED, lock, notifier->id, .notifier = notifier->id});
        }
        if (!event->notify.all)
            break;
    }
}

/* An unpark that comes before its park leaves a permit, and a later one takes its place. */
static void unpark(struct jr_resolver *resolver, const struct resolved_thread *waker,
                   const struct jr_event *event)
{
    struct resolved_thread *target = live_thread(resolver, event->unpark.target);
    if (target == NULL)
        return;
    struct thread_waits *waits = target->waits;
    const bool is_parked = jr_state_of(target)->state == JR_PARKED;
    if (is_parked)
        jr_see_waker(resolver, waker, target,
                     jr_stack_from(event->unpark.frame, event->unpark.inferred));
    /* A sleeping virtual thread is unparked by a timer, which leaves it no permit. */
    if (target == waker || waits->join_question != 0 ||
        (target->is_virtual && jr_state_of(target)->state == JR_SLEEPING) ||
        (waits->unpark_question != 0 && !(waits->unpark_came_first && is_parked)))
        return;
    waits->unpark_question =
        ask_arrow(resolver, JR_QUESTION_UNPARK, JR_ARROW_UNPARK, waker->id, target->id);
    waits->unpark_came_first = !is_parked;
}

/* A virtual thread may wake from a wait, and only later get its monitor back. */
static bool reenters_later(struct jr_resolver *resolver, struct resolved_thread *thread)
{
    struct jr_answer reentry;
    thread->waits->reentry_question = ask(resolver, JR_QUESTION_REENTRY, thread->id, &reentry);
    thread->waits->reentered_lock = jr_state_of(thread)->lock;
    return reentry.is_known;
}

static void wake(struct jr_resolver *resolver, struct resolved_thread *thread, bool was_woken)
{
    struct thread_waits *waits = thread->waits;
    const struct thread_state *now = jr_state_of(thread);
    const bool was_in_wait = now->state == JR_WAITING || waits->notify_question != 0;
    const bool was_notified = was_woken && waits->notify_question != 0;
    answer_now(resolver, waits->notify_question, was_woken ? NOTIFY_WOKE_IT : NOTIFY_CAME_TOO_LATE);
    if (was_woken)
        answer_now(resolver, waits->join_question, 0);
    if (was_woken && now->state == JR_PARKED && waits->join_question == 0)
        answer_now(resolver, waits->unpark_question, 0);
    if (now->state == JR_PARKED)
        waits->unpark_question = 0;
    waits->notify_question = waits->join_question = waits->joined = 0;

    if (was_in_wait && thread->is_virtual && reenters_later(resolver, thread)) {
        if (now->state != JR_BLOCKED)
            jr_set_state(resolver, thread, (struct thread_state){JR_BLOCKED, .lock = now->lock});
    } else if (was_notified) {
        acquire(resolver, thread, now->lock);
    } else {
        run_again(resolver, thread);
    }
}

static void begin_wait(struct jr_resolver *resolver, struct resolved_thread *thread,
                       const struct jr_event *event)
{
    struct thread_state state = {.state = JR_SLEEPING};
    uint64_t joined = 0;
    if (event->kind == JR_EVENT_BLOCK) {
        state = (struct thread_state){JR_BLOCKED, (uint32_t)event->block.lock,
                                      .holder = (uint32_t)event->block.holder};
    } else if (event->kind == JR_EVENT_WAIT) {
        jr_set_holder(resolver, (uint32_t)event->wait.lock, thread->id);
        state = (struct thread_state){JR_WAITING, .lock = (uint32_t)event->wait.lock};
        joined = event->wait.joined;
    } else if (event->kind == JR_EVENT_PARK) {
        state =
            (struct thread_state){JR_PARKED, (uint32_t)event->park.lock,
                                  (uint32_t)event->park.holder, .is_timed = event->park.timed != 0};
        joined = event->park.joined;
    }
    thread->waits->notify_question = thread->waits->join_question = 0;
    jr_set_state(resolver, thread, state);
    join(resolver, thread, (uint32_t)joined);
}

static void take_event(struct jr_resolver *resolver, struct resolved_thread *thread,
                       const struct jr_event *event)
{
    pass_on(resolver, event);
    if (event->kind == JR_EVENT_ACQUIRE && event->acquire.lock == thread->waits->reentered_lock)
        answer_now(resolver, thread->waits->reentry_question, 0);
    thread->waits->reentry_question = 0;
    if (event->kind == JR_EVENT_ACQUIRE)
        acquire(resolver, thread, (uint32_t)event->acquire.lock);
    else if (event->kind == JR_EVENT_WAKE)
        wake(resolver, thread, event->wake.cause == JR_WAKE_OTHER);
    else if (event->kind == JR_EVENT_NOTIFY)
        notify(resolver, thread, event);
    else if (event->kind == JR_EVENT_UNPARK)
        unpark(resolver, thread, event);
    else
        begin_wait(resolver, thread, event);
}

static void free_thread(struct resolved_thread *thread)
{
    free(thread->waits->joiners.items);
}

static void free_jvm(struct resolved_jvm *jvm)
{
    jr_map_free(&jvm->waits->start_questions);
    jr_map_free(&jvm->waits->early_joiners);
}

const struct jr_stage jr_waits_stage = {
    .jvm_size = sizeof(struct jvm_waits),
    .thread_size = sizeof(struct thread_waits),
    {{take_start, .kinds = {JR_EVENT_SPAWN, JR_EVENT_SWITCH}},
     {take_event,
      {JR_EVENT_BLOCK, JR_EVENT_ACQUIRE, JR_EVENT_WAIT, JR_EVENT_PARK, JR_EVENT_SLEEP,
       JR_EVENT_WAKE, JR_EVENT_NOTIFY, JR_EVENT_UNPARK},
      .takes_event = true}},
    .end_thread = end_thread,
    .free_thread = free_thread,
    .free_jvm = free_jvm,
};
