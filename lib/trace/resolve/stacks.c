#include "trace/resolve/stacks.h"

struct thread_stacks {
    /* These three are zero once the wait has ended. */
    uint64_t own_question, waker_question;
    uint32_t contended; /* the lock that the thread is trying to get */
    uint32_t first_waker_stack;
    /* The rest are the answers. */
    uint32_t own, waker;
    uint64_t end;
};

struct holder_stack {
    uint32_t holder, stack;
    uint64_t time;
};

/* A hold lasts from a holder's first stack until a wait for the lock ends. The last stack counts.
 */
struct lock_stacks {
    struct holder_stack present; /* zeros between holds */
    struct holder_stack next;    /* zeros in the first pass */
    uint64_t present_stack_question;
    uint64_t next_holder_question, next_stack_question;
};

struct resolver_stacks {
    jr_slots locks;
};

static void ask_for_next_hold(struct jr_resolver *resolver, struct lock_stacks *lock)
{
    struct jr_answer holder;
    struct jr_answer stack;
    lock->next_holder_question = ask(resolver, JR_QUESTION_HOLDER_STACK, 0, &holder);
    lock->next_stack_question = ask(resolver, JR_QUESTION_HOLDER_STACK, 0, &stack);
    lock->next = (struct holder_stack){holder.value, stack.value, holder.time};
}

static void begin_wait(struct jr_resolver *resolver, struct resolved_thread *thread,
                       const struct jr_event *event)
{
    if (resolver->catalogue->stack_frames.count <= 1)
        return;
    struct thread_stacks *stacks = thread->stacks;
    struct jr_answer own;
    struct jr_answer waker;
    const bool may_contend = event->kind == JR_EVENT_BLOCK || event->kind == JR_EVENT_PARK;
    *stacks = (struct thread_stacks){.contended = may_contend ? (uint32_t)event->block.lock : 0};
    stacks->own_question = ask(resolver, JR_QUESTION_OWN_STACK, thread->id, &own);
    stacks->waker_question = ask(resolver, JR_QUESTION_WAKER_STACK, thread->id, &waker);
    stacks->own = own.value;
    stacks->waker = waker.value;
    stacks->end = waker.is_known ? waker.time : UINT64_MAX;

    jr_slots *locks = &resolver->stacks->locks;
    if (stacks->contended == 0 || jr_slot_find(locks, stacks->contended) != NULL)
        return;
    struct lock_stacks *lock = jr_slot_get(locks, stacks->contended, sizeof *lock);
    check_memory(resolver, lock != NULL);
    if (lock != NULL)
        ask_for_next_hold(resolver, lock);
}

static void end_wait(struct jr_resolver *resolver, struct resolved_thread *thread,
                     const struct jr_event *event)
{
    struct thread_stacks *stacks = thread->stacks;
    const bool was_woken = event->kind == JR_EVENT_ACQUIRE || event->wake.cause == JR_WAKE_OTHER;
    answer_now(resolver, stacks->waker_question, was_woken ? stacks->first_waker_stack : 0);
    struct lock_stacks *lock = jr_slot_find(&resolver->stacks->locks, stacks->contended);
    if (lock != NULL)
        lock->present = (struct holder_stack){0};
    stacks->own_question = stacks->waker_question = stacks->contended = 0;
}

static void see_holder(struct jr_resolver *resolver, struct lock_stacks *lock, uint32_t holder,
                       uint32_t stack)
{
    if (lock->present.holder != holder) {
        answer_now(resolver, lock->next_holder_question, holder);
        lock->present = (struct holder_stack){holder, lock->next.stack, resolver->now};
        lock->present_stack_question = lock->next_stack_question;
        ask_for_next_hold(resolver, lock);
    }
    answer_now(resolver, lock->present_stack_question, stack);
}

void jr_see_waker(struct jr_resolver *resolver, const struct resolved_thread *waker,
                  struct resolved_thread *waiter, uint32_t stack)
{
    struct thread_stacks *stacks = waiter->stacks;
    if (stack == 0 || stacks->waker_question == 0)
        return;
    if (stacks->first_waker_stack == 0)
        stacks->first_waker_stack = stack;
    /* The place where a holder let go will do, if it was not seen while it held the lock. */
    struct lock_stacks *lock = jr_slot_find(&resolver->stacks->locks, stacks->contended);
    if (lock != NULL && lock->present.holder != waker->id)
        see_holder(resolver, lock, waker->id, stack);
}

void jr_add_stacks(const struct jr_resolver *resolver, const struct resolved_thread *thread,
                   uint32_t holder, struct jr_event *state)
{
    const struct lock_stacks *lock = jr_slot_find(&resolver->stacks->locks, state->state.lock);
    uint32_t other = 0;
    if (holder == 0)
        other = thread->stacks->waker;
    else if (lock != NULL && lock->present.holder == holder)
        other = lock->present.stack;
    else if (lock != NULL && lock->next.holder == holder && lock->next.time <= thread->stacks->end)
        other = lock->next.stack;
    jr_put_stack(thread->stacks->own, &state->state.frame, &state->state.inferred);
    jr_put_stack(other, &state->state.waker_frame, &state->state.waker_inferred);
}

/* The sampler writes as the JVM, and names the thread that it means. */
static void take_stack(struct jr_resolver *resolver, struct resolved_thread *thread,
                       const struct jr_event *event)
{
    if (event->kind == JR_EVENT_HOLDER_STACK) {
        struct lock_stacks *lock = jr_slot_find(&resolver->stacks->locks, event->holder_stack.lock);
        if (lock != NULL && event->holder_stack.holder != 0)
            see_holder(resolver, lock, (uint32_t)event->holder_stack.holder,
                       (uint32_t)event->holder_stack.frame);
        return;
    }
    const bool is_sample = event->kind == JR_EVENT_SAMPLE;
    const uint64_t named = is_sample ? event->sample.thread : event->wait_stack.thread;
    if ((thread = live_thread(resolver, named != 0 ? named : event->thread)) == NULL)
        return;
    if (is_sample) {
        struct jr_event sample = *event;
        sample.sample.thread = 0;
        emit(resolver, thread->id, &sample);
    } else if (!thread->is_hidden) {
        answer_now(resolver, thread->stacks->own_question,
                   jr_stack_from(event->wait_stack.frame, event->wait_stack.inferred));
    }
}

static void end_pass(struct jr_resolver *resolver, bool is_last)
{
    (void)is_last;
    jr_slots_free(&resolver->stacks->locks, free);
}

const struct jr_stage jr_stacks_stage = {
    .size = sizeof(struct resolver_stacks),
    .thread_size = sizeof(struct thread_stacks),
    {{begin_wait, .kinds = {JR_EVENT_BLOCK, JR_EVENT_WAIT, JR_EVENT_PARK, JR_EVENT_SLEEP}},
     {end_wait, .kinds = {JR_EVENT_ACQUIRE, JR_EVENT_WAKE}},
     {take_stack, {JR_EVENT_SAMPLE, JR_EVENT_WAIT_STACK, JR_EVENT_HOLDER_STACK}, true, true}},
    .end_pass = end_pass,
};
