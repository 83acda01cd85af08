/* The stacks of waits that may never end, as in a deadlock or at a kill, and of locks' holders. */
#include "agent/sources/samples/sampling.h"
#include "agent/sources/waits/holders.h"
#include "agent/writer/clock.h"

/* A thread takes its own stack when it wakes, so the sampler leaves the shorter waits to it. */
#define OPEN_WAIT_NS (100 * JR_MILLISECOND)
#define OPEN_LOCK_WAIT_NS (20 * JR_MILLISECOND)
/* A ring writes over old stacks, so those of a lock wait are taken again. */
#define REPEAT_NS (5 * JR_SECOND)
#define CREDIT_NS (30 * JR_SECOND)

enum {
    /* Open waits may take this fraction of one CPU, and so may holders. */
    BUDGET_DIVISOR = 400,
    SLOTS_A_ROUND = 2048,
};

static bool can_afford(uint64_t paid_until)
{
    return paid_until < jr_clock_ns(CLOCK_MONOTONIC) + CREDIT_NS;
}

static void charge(uint64_t *paid_until, uint64_t cost)
{
    const uint64_t now = jr_clock_ns(CLOCK_MONOTONIC);
    *paid_until = JR_MAX(*paid_until, now) + cost * BUDGET_DIVISOR;
}

bool jr_sampling_can_afford_alarm(const struct jr_sampling *sampling)
{
    return can_afford(sampling->holders_paid_until + CREDIT_NS / 2);
}

void jr_sampling_charge_holders(struct jr_sampling *sampling, uint64_t cost)
{
    charge(&sampling->holders_paid_until, cost);
}

struct wait {
    struct jr_sampled_thread sampled;
    bool wants_lock;
};

/* False if the thread is in no wait. */
static bool read_wait(struct jr_java_thread *thread, void *context)
{
    struct wait *wait = context;
    const uint64_t since = jr_thread_stacks_of(thread)->since;
    *wait = (struct wait){*jr_sampled_thread_of(thread), jr_thread_stacks_of(thread)->wants_lock};
    if (wait->sampled.since != since) {
        wait->sampled.since = since;
        wait->sampled.own_due = since + (wait->wants_lock ? OPEN_LOCK_WAIT_NS : OPEN_WAIT_NS);
        wait->sampled.holder = 0;
    }
    return since != 0;
}

static bool keep_wait(struct jr_java_thread *thread, void *wait)
{
    *jr_sampled_thread_of(thread) = ((const struct wait *)wait)->sampled;
    return true;
}

static bool is_same_wait(struct jr_java_thread *thread, void *wait)
{
    return jr_thread_stacks_of(thread)->since == ((const struct wait *)wait)->sampled.since;
}

static void write_wait_stack(struct jr_recording *recording, uint64_t java_id, uint32_t frame)
{
    jr_emit_system(recording,
                   &(struct jr_event){.kind = JR_EVENT_WAIT_STACK, .wait_stack = {frame, java_id}});
}

/* The thread may begin another wait just before the record is stamped. It is then taken back. */
static void take_own_stack(struct jr_sampling *sampling, uint64_t java_id, struct wait *wait)
{
    struct jr_recording *recording = sampling->recording;
    const uint32_t frame = jr_sampling_take(sampling, java_id);
    if (frame == 0 || !jr_threads_visit_one(&recording->threads, java_id, is_same_wait, wait))
        return;
    write_wait_stack(recording, java_id, frame);
    if (!jr_threads_visit_one(&recording->threads, java_id, is_same_wait, wait))
        write_wait_stack(recording, java_id, 0);
}

/* Taken again each time that the wait has doubled, so the last is from well inside the hold. */
static void take_holder_stack(struct jr_sampling *sampling, uint64_t java_id, struct wait *wait,
                              uint64_t now)
{
    struct jr_recording *recording = sampling->recording;
    const uint32_t lock = jr_holders_lock_of(recording, java_id);
    if (lock == 0 || jr_map_get(&sampling->locks, lock) != 0 ||
        !jr_map_set(&sampling->locks, lock, 1))
        return;
    const uint64_t before = jr_sampling_cost(sampling);
    const uint64_t holder = jr_holders_read(recording, java_id, lock);
    if (holder != 0 && holder != java_id &&
        (holder != wait->sampled.holder || now >= wait->sampled.holder_due)) {
        const uint32_t frame = jr_sampling_take(sampling, holder);
        if (frame != 0 && jr_holders_read(recording, java_id, lock) == holder)
            jr_emit_system(recording, &(struct jr_event){.kind = JR_EVENT_HOLDER_STACK,
                                                         .holder_stack = {lock, holder, frame}});
        wait->sampled.holder = holder;
        wait->sampled.holder_due = now + JR_MIN(now - wait->sampled.since, REPEAT_NS);
    }
    jr_sampling_charge_holders(sampling, jr_sampling_cost(sampling) - before);
}

static void look_at(struct jr_sampling *sampling, uint64_t java_id)
{
    struct jr_threads *threads = &sampling->recording->threads;
    struct wait wait;
    if (!jr_threads_visit_one(threads, java_id, read_wait, &wait))
        return;
    const uint64_t now = jr_clock_ns(CLOCK_MONOTONIC);
    if (wait.wants_lock && can_afford(sampling->holders_paid_until))
        take_holder_stack(sampling, java_id, &wait, now);
    /* Idle threads may be many, and must leave some of the budget to those that want a lock. */
    if (now >= wait.sampled.own_due &&
        can_afford(sampling->waits_paid_until + (wait.wants_lock ? 0 : CREDIT_NS / 4))) {
        const uint64_t before = jr_sampling_cost(sampling);
        take_own_stack(sampling, java_id, &wait);
        charge(&sampling->waits_paid_until, jr_sampling_cost(sampling) - before);
        const bool repeats = wait.wants_lock && sampling->recording->store.modes.ring_size != 0;
        wait.sampled.own_due = repeats ? now + REPEAT_NS : UINT64_MAX;
    }
    (void)jr_threads_visit_one(threads, java_id, keep_wait, &wait);
}

void jr_sample_wait(struct jr_sampling *sampling, uint64_t java_id)
{
    jr_map_free(&sampling->locks);
    look_at(sampling, java_id);
}

struct sweep {
    struct jr_sampling *sampling;
    uint64_t now;
    bool can_afford_waits, can_afford_holders;
};

static bool list_if_due(struct jr_java_thread *thread, void *context)
{
    const struct sweep *sweep = context;
    struct wait wait;
    if (!read_wait(thread, &wait))
        return false;
    const bool is_due =
        wait.wants_lock
            ? sweep->can_afford_holders && sweep->now >= wait.sampled.since + JR_LONG_WAIT_NS
            : sweep->can_afford_waits && sweep->now >= wait.sampled.own_due;
    return is_due && !JR_PUSH(sweep->sampling->candidates, thread->java_id);
}

void jr_sample_waits(struct jr_sampling *sampling)
{
    /* An open wait's stack is tried only once, so it stays due until it can be had. */
    if (jr_sampling_avoids_safepoints(sampling))
        return;
    struct sweep sweep = {sampling, jr_clock_ns(CLOCK_MONOTONIC),
                          can_afford(sampling->waits_paid_until + CREDIT_NS / 4),
                          can_afford(sampling->holders_paid_until)};
    sampling->candidates.count = 0;
    jr_threads_sweep(&sampling->recording->threads, &sampling->next_slot, SLOTS_A_ROUND,
                     list_if_due, &sweep);
    jr_map_free(&sampling->locks);
    for (size_t i = 0; i < sampling->candidates.count; i++)
        look_at(sampling, sampling->candidates.items[i]);
}
