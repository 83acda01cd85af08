/*
 * Stacks are taken once a wait has proved long, and are wanted from its start. So each wait asks
 * for its own stack and its waker's, and each contended lock for the next stack of a holder.
 * Only raw events may ask, since states and blame depend on other answers.
 */
#include "trace/resolve/rules.h"

struct holder_stack {
    uint32_t holder, frame;
    uint64_t time;
};

/* A hold lasts from a holder's first stack until a wait for the lock ends. Its last stack counts.
 */
struct lock_stacks {
    struct holder_stack present; /* zeros between holds */
    struct holder_stack next;    /* zeros in the first pass */
    uint64_t present_frame_question;
    uint64_t next_holder_question, next_frame_question;
};

static bool has_stacks(const struct jr_resolver *resolver)
{
    return resolver->catalogue->stack_frames.count > 1;
}

uint32_t jr_resolve_ask_stack(struct jr_resolver *resolver, struct resolver_thread *thread)
{
    struct jr_answer answer = {0};
    if (has_stacks(resolver))
        thread->stacks.own_question = ask(resolver, JR_QUESTION_OWN_STACK, thread->id, &answer);
    return answer.value;
}

static void ask_for_next_hold(struct jr_resolver *resolver, struct lock_stacks *lock)
{
    struct jr_answer holder;
    struct jr_answer frame;
    lock->next_holder_question = ask(resolver, JR_QUESTION_HOLDER_STACK, 0, &holder);
    lock->next_frame_question = ask(resolver, JR_QUESTION_HOLDER_STACK, 0, &frame);
    lock->next = (struct holder_stack){holder.value, frame.value, holder.time};
}

void jr_resolve_stacks_begin(struct jr_resolver *resolver, struct resolver_thread *thread,
                             uint32_t contended)
{
    if (!has_stacks(resolver))
        return;
    struct wait_stacks *stacks = &thread->stacks;
    struct jr_answer waker;
    *stacks = (struct wait_stacks){.contended = contended};
    stacks->frame = jr_resolve_ask_stack(resolver, thread);
    stacks->waker_question = ask(resolver, JR_QUESTION_WAKER_STACK, thread->id, &waker);
    stacks->waker_frame = waker.value;
    stacks->end = waker.is_known ? waker.time : UINT64_MAX;

    if (contended == 0 || jr_slot_find(&resolver->lock_stacks, contended) != NULL)
        return;
    struct lock_stacks *lock = jr_slot_get(&resolver->lock_stacks, contended, sizeof *lock);
    check_memory(resolver, lock != NULL);
    if (lock != NULL)
        ask_for_next_hold(resolver, lock);
}

void jr_resolve_stacks_end(struct jr_resolver *resolver, struct resolver_thread *thread,
                           bool was_woken)
{
    struct wait_stacks *stacks = &thread->stacks;
    jr_question_answer(&resolver->questions, stacks->waker_question, resolver->now,
                       was_woken ? stacks->first_waker_frame : 0);
    struct lock_stacks *lock = jr_slot_find(&resolver->lock_stacks, stacks->contended);
    if (lock != NULL)
        lock->present = (struct holder_stack){0};
    stacks->own_question = stacks->waker_question = stacks->contended = 0;
}

static void see_holder(struct jr_resolver *resolver, struct lock_stacks *lock, uint32_t holder,
                       uint32_t frame)
{
    if (lock->present.holder != holder) {
        jr_question_answer(&resolver->questions, lock->next_holder_question, resolver->now, holder);
        lock->present = (struct holder_stack){holder, lock->next.frame, resolver->now};
        lock->present_frame_question = lock->next_frame_question;
        ask_for_next_hold(resolver, lock);
    }
    jr_question_answer(&resolver->questions, lock->present_frame_question, resolver->now, frame);
}

void jr_resolve_waker_stack(struct jr_resolver *resolver, const struct resolver_thread *waker,
                            struct resolver_thread *waiter, uint32_t frame)
{
    if (frame == 0 || waiter == NULL || waiter->stacks.waker_question == 0)
        return;
    if (waiter->stacks.first_waker_frame == 0)
        waiter->stacks.first_waker_frame = frame;
    /* Where the holder let go will do, if it was not seen while it held the lock. */
    struct lock_stacks *lock = jr_slot_find(&resolver->lock_stacks, waiter->stacks.contended);
    if (lock != NULL && lock->present.holder != waker->id)
        see_holder(resolver, lock, waker->id, frame);
}

uint32_t jr_resolve_waker_frame(const struct jr_resolver *resolver,
                                const struct resolver_thread *thread)
{
    if (thread->blamed == 0 || thread->blamed == thread->notifier)
        return thread->stacks.waker_frame;
    const struct lock_stacks *lock = jr_slot_find(&resolver->lock_stacks, thread->lock);
    if (lock == NULL)
        return 0;
    if (lock->present.holder == thread->blamed)
        return lock->present.frame;
    return lock->next.holder == thread->blamed && lock->next.time <= thread->stacks.end
               ? lock->next.frame
               : 0;
}

/* The sampler writes as the JVM, and names the thread that it means. */
static struct resolver_thread *subject(const struct jr_resolver *resolver,
                                       const struct jr_event *event, uint64_t named)
{
    return live_thread(resolver, named != 0 ? named : event->thread);
}

void jr_resolve_stack_event(struct jr_resolver *resolver, const struct jr_event *event)
{
    if (event->kind == JR_EVENT_HOLDER_STACK) {
        struct lock_stacks *lock = jr_slot_find(&resolver->lock_stacks, event->holder_stack.lock);
        if (lock != NULL && event->holder_stack.holder != 0)
            see_holder(resolver, lock, (uint32_t)event->holder_stack.holder,
                       (uint32_t)event->holder_stack.frame);
    } else if (event->kind == JR_EVENT_WAIT_STACK) {
        const struct resolver_thread *thread = subject(resolver, event, event->wait_stack.thread);
        if (thread != NULL)
            jr_question_answer(&resolver->questions, thread->stacks.own_question, resolver->now,
                               (uint32_t)event->wait_stack.frame);
    } else {
        const struct resolver_thread *thread = subject(resolver, event, event->sample.thread);
        if (thread != NULL)
            emit(resolver, thread->id,
                 (struct jr_event){.kind = JR_EVENT_SAMPLE,
                                   .sample = {event->sample.frame, event->sample.cpu_ns}});
    }
}
