#include "trace/resolve/states.h"

#include "trace/resolve/stacks.h"

#include <utlist.h>

/*
 * A share is the stretch of a wait that one holder is to blame for. Each change of holder starts a
 * new share for every contender, so a queue of n threads makes n * n / 2 of them as it drains. To
 * keep the trace's size linear there is a budget: so many at first, and so many more for each
 * change. While it is spent, the contenders of a crowded lock blame nobody, until one holder has
 * kept it for a set part of the longest wait. Waits grow by that part each time, so it is rare.
 */
enum {
    SHARES_AT_FIRST = 1 << 18,
    SHARES_A_CHANGE = 64,
    LONG_HOLD_PART = 64
};

/* A holder that had let go would have been seen to by now. */
#define STALE_READINGS_ARE_OVER (100 * JR_MILLISECOND)

struct thread_states {
    struct thread_state now;
    struct resolved_thread *thread;
    struct thread_states **queue, *prev, *next;
    uint32_t search; /* the search for a deadlock that reached it */
};

/* A lock has this while some thread is waiting for or on it. */
struct awaited_lock {
    uint32_t holder;
    uint64_t read_at;    /* when the holder was last seen */
    uint64_t is_long_at; /* when an unblamed holder will have kept it for long */
    bool blames_nobody;  /* it has too many contenders to tell each of every change of holder */
    bool has_unblamed;   /* a contender came without knowing the holder */
    struct thread_states *contenders, *wait_set;
    size_t contender_count;
};

struct jvm_states {
    uint64_t unblamed_changes;
};

struct resolver_states {
    jr_slots locks;
    uint64_t shares_spent, shares_earned;
};

struct resolved_thread *jr_first_waiter(const struct jr_resolver *resolver, uint32_t lock)
{
    const struct awaited_lock *awaited = jr_slot_find(&resolver->states->locks, lock);
    return awaited != NULL && awaited->wait_set != NULL ? awaited->wait_set->thread : NULL;
}

static void leave_queue(struct jr_resolver *resolver, struct thread_states *own, uint64_t time)
{
    if (own->queue == NULL)
        return;
    struct awaited_lock *lock = resolver->states->locks.items[own->now.lock];
    DL_DELETE(*own->queue, own);
    if (own->queue == &lock->contenders) {
        struct jr_lock *entry = &resolver->catalogue->locks.items[own->now.lock];
        tally(resolver, &entry->waits, 1);
        tally(resolver, &entry->wait_ns, time - JR_MIN(time, own->now.since));
        lock->contender_count--;
    }
    own->queue = NULL;
    if (lock->contenders == NULL && lock->wait_set == NULL)
        jr_slot_drop(&resolver->states->locks, own->now.lock, free);
}

void jr_leave_queue(struct jr_resolver *resolver, struct resolved_thread *thread)
{
    leave_queue(resolver, thread->states, resolver->now);
}

static uint32_t running_method(struct jr_resolver *resolver, uint32_t id)
{
    const struct resolved_thread *thread = live_thread(resolver, id);
    if (thread == NULL || thread->is_hidden)
        return 0;
    jr_walk_thread(&resolver->walk, id, resolver->now);
    return innermost_method(thread);
}

static void emit_state(struct jr_resolver *resolver, const struct resolved_thread *thread,
                       bool continued)
{
    const struct thread_state *now = jr_state_of(thread);
    const uint32_t holder = now->shows_wake ? 0 : now->holder;
    struct jr_event event = {
        .kind = JR_EVENT_STATE,
        .state = {now->state, now->lock, holder, running_method(resolver, holder), continued}};
    if (now->state != JR_RUNNING)
        jr_add_stacks(resolver, thread, now->holder == now->notifier ? 0 : now->holder, &event);
    emit(resolver, thread->id, &event);
}

static void contend(struct jr_resolver *resolver, struct thread_states *own,
                    struct awaited_lock *lock, uint32_t holder)
{
    /* With no contender, acquisitions went unseen, and the last holder means nothing. */
    if (lock->contenders == NULL) {
        lock->holder = 0;
        lock->blames_nobody = false;
    }
    if (holder != 0 && holder != own->thread->id) {
        jr_set_holder(resolver, own->now.lock, holder);
        own->now.holder = lock->blames_nobody ? 0 : holder;
    }
    lock->contender_count++;
    lock->has_unblamed |= own->now.holder == 0;
}

void jr_set_state(struct jr_resolver *resolver, struct resolved_thread *thread,
                  struct thread_state state)
{
    struct thread_states *own = thread->states;
    const bool shows_running = own->now.shows_wake && !jr_is_contending(&own->now);
    jr_leave_queue(resolver, thread);
    own->thread = thread;
    own->now = state;
    own->now.since = resolver->now;
    own->now.holder = 0;

    struct awaited_lock *lock =
        state.lock != 0 ? jr_slot_get(&resolver->states->locks, state.lock, sizeof *lock) : NULL;
    check_memory(resolver, state.lock == 0 || lock != NULL);
    if (lock != NULL) {
        if (state.state != JR_WAITING)
            contend(resolver, own, lock, state.holder);
        own->queue = state.state == JR_WAITING ? &lock->wait_set : &lock->contenders;
        DL_APPEND(*own->queue, own);
    }
    if ((state.state != JR_RUNNING || !shows_running) && !is_first_pass(resolver))
        emit_state(resolver, thread, false);
    resolver->change_state(resolver, thread);
}

void jr_show_wake(struct jr_resolver *resolver, struct resolved_thread *thread, bool is_woken)
{
    thread->states->now.shows_wake = is_woken;
    if (jr_is_contending(jr_state_of(thread))) {
        emit_state(resolver, thread, true);
    } else {
        emit(resolver, thread->id, &(struct jr_event){.kind = JR_EVENT_STATE});
        resolver->change_state(resolver, thread);
    }
}

static void blame(struct jr_resolver *resolver, struct awaited_lock *lock, uint32_t holder)
{
    for (struct thread_states *waiter = lock->contenders; waiter != NULL; waiter = waiter->next) {
        /* A contender that is read as the holder has just won, and is about to say so. */
        if (waiter->now.holder == holder || waiter->thread->id == holder)
            continue;
        waiter->now.holder = holder;
        if (!waiter->now.shows_wake && !is_first_pass(resolver))
            emit_state(resolver, waiter->thread, true);
    }
    resolver->states->shares_spent += lock->contender_count;
    lock->has_unblamed = false;
}

void jr_set_holder(struct jr_resolver *resolver, uint32_t lock, uint32_t holder)
{
    struct resolver_states *states = resolver->states;
    struct awaited_lock *awaited = jr_slot_find(&states->locks, lock);
    if (awaited == NULL)
        return;
    awaited->read_at = resolver->now;
    if (awaited->holder == holder && !awaited->has_unblamed)
        return;
    awaited->holder = holder;
    states->shares_earned += SHARES_A_CHANGE;
    const bool is_affordable =
        awaited->contender_count <= SHARES_A_CHANGE ||
        states->shares_spent + awaited->contender_count <= SHARES_AT_FIRST + states->shares_earned;
    if (is_affordable || !awaited->blames_nobody)
        blame(resolver, awaited, is_affordable ? holder : 0);
    awaited->blames_nobody = !is_affordable;
    if (is_affordable)
        return;
    awaited->contenders->thread->jvm->states->unblamed_changes++;
    const uint64_t longest_wait = resolver->now - awaited->contenders->now.since;
    awaited->is_long_at = resolver->now + JR_MAX(longest_wait / LONG_HOLD_PART, JR_MILLISECOND);
    set_timer(resolver, JR_STAGE_states, awaited->is_long_at, lock);
}

/* The timer carries a lock in place of a thread. */
static void blame_long_holder(struct jr_resolver *resolver, uint32_t lock)
{
    struct awaited_lock *awaited = jr_slot_find(&resolver->states->locks, lock);
    if (awaited == NULL || !awaited->blames_nobody || resolver->now < awaited->is_long_at)
        return;
    awaited->blames_nobody = false;
    const uint64_t spent = resolver->states->shares_spent;
    blame(resolver, awaited, awaited->holder);
    resolver->states->shares_spent = spent;
}

static void take_owner(struct jr_resolver *resolver, struct resolved_thread *thread,
                       const struct jr_event *event)
{
    (void)thread;
    jr_set_holder(resolver, (uint32_t)event->owner.lock, (uint32_t)event->owner.holder);
}

static void end_thread(struct jr_resolver *resolver, struct resolved_thread *thread)
{
    leave_queue(resolver, thread->states, thread->end);
}

/* The lock that a thread awaited with no timeout, at the last time that all records cover. */
static const struct awaited_lock *lock_at_end(const struct jr_resolver *resolver,
                                              const struct resolved_thread *thread)
{
    if (thread == NULL || jr_state_of(thread)->is_timed)
        return NULL;
    const uint64_t time = jr_jvm_whole_until(thread->jvm->entry);
    const struct awaited_lock *lock =
        jr_slot_find(&resolver->states->locks, jr_state_of(thread)->lock);
    return lock != NULL && thread->states->queue == &lock->contenders &&
                   jr_state_of(thread)->since <= time && thread->end >= time
               ? lock
               : NULL;
}

/*
 * The thread that keeps this one waiting for good, if any. A holder cannot let go while it waits
 * itself, so a reading taken since then still stands.
 */
static struct resolved_thread *blocker_of(const struct jr_resolver *resolver,
                                          const struct resolved_thread *thread)
{
    const struct awaited_lock *lock = lock_at_end(resolver, thread);
    struct resolved_thread *holder = lock != NULL ? live_thread(resolver, lock->holder) : NULL;
    if (holder == thread || lock_at_end(resolver, holder) == NULL)
        return NULL;
    const uint64_t since = jr_state_of(holder)->since;
    return lock->read_at >= since || holder->end - since >= STALE_READINGS_ARE_OVER ? holder : NULL;
}

static void add_cycle(struct jr_resolver *resolver, const struct resolved_thread *member)
{
    struct jr_catalogue *catalogue = resolver->catalogue;
    const size_t known = catalogue->deadlocks.count;
    const uint32_t cycle = known == 0 ? 1 : catalogue->deadlocks.items[known - 1].cycle + 1;
    const struct resolved_thread *first = member;
    const struct resolved_thread *at = member;
    uint64_t since = 0;
    do {
        first = at->id < first->id ? at : first;
        since = JR_MAX(since, jr_state_of(at)->since);
    } while ((at = blocker_of(resolver, at)) != member);
    at = first;
    do {
        const struct jr_deadlock edge = {cycle, at->id, jr_state_of(at)->lock,
                                         blocker_of(resolver, at)->id, since};
        check_memory(resolver, JR_PUSH(catalogue->deadlocks, edge));
    } while ((at = blocker_of(resolver, at)) != first);
}

/* Each thread has one blocker at most, so a search that meets its own trail is in a cycle. */
static void find_deadlocks(struct jr_resolver *resolver, struct resolved_jvm *jvm)
{
    for (uint32_t search = jvm->entry->system_thread + 1;
         is_first_pass(resolver) && search < resolver->live_threads.count &&
         jvm_of(resolver, search) == jvm;
         search++) {
        struct resolved_thread *thread = blocker_of(resolver, live_thread(resolver, search));
        for (; thread != NULL && thread->states->search == 0; thread = blocker_of(resolver, thread))
            thread->states->search = search;
        if (thread != NULL && thread->states->search == search)
            add_cycle(resolver, thread);
    }
}

static void conclude(struct jr_resolver *resolver, struct resolved_jvm *jvm)
{
    if (jvm->states->unblamed_changes > 0)
        add_remark(resolver, jvm, JR_REMARK_UNBLAMED, jvm->states->unblamed_changes);
}

static void end_pass(struct jr_resolver *resolver, bool is_last)
{
    (void)is_last;
    jr_slots_free(&resolver->states->locks, free);
    *resolver->states = (struct resolver_states){0};
}

const struct jr_stage jr_states_stage = {
    sizeof(struct resolver_states), sizeof(struct jvm_states),
    sizeof(struct thread_states),   {{take_owner, {JR_EVENT_OWNER}, .needs_no_thread = true}},
    .end_thread = end_thread,       .end_jvm = find_deadlocks,
    .timer = blame_long_holder,     .conclude = conclude,
    .end_pass = end_pass,
};
