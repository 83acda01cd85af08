/*
 * Waits for a class that another thread is initialising. The JVM has no event for them, so the
 * agent's thread looks at the threads that stay blocked in the JVM for no known reason. A wait runs
 * from the first look that finds it to the last.
 */
#include "agent/sources/waits/initialisation.h"

#include "agent/hotspot/class_waits.h"
#include "agent/hotspot/threads.h"
#include "agent/sources/waits/earlier.h"
#include "agent/sources/waits/wait.h"
#include "agent/stacks/stacks.h"
#include "agent/stacks/state.h"
#include "agent/writer/clock.h"

#include <stdlib.h>

enum {
    /* Looking at all the threads may take this fraction of one CPU. */
    BUDGET_DIVISOR = 500,
    MOST_EXAMINED_A_TICK = 32,
};

/* What the agent's thread knows of a platform thread. */
struct blocked_thread {
    /* When it was first seen blocked, or zero. */
    uint64_t since;
    uint64_t next_examination;
    bool is_waiting;
};

struct class_wait {
    /* Java ids. The waiter may be a virtual thread, which stays on its carrier meanwhile. */
    uint64_t carrier, waiter, holder;
    uint64_t class, seen_at;
    /* In the trace. The lock is zero for a wait that the JVM's log gives, with exact times. */
    uint32_t thread, lock;
    /* What the service `stacks` knows it by. */
    uint64_t since;
};

struct class_waits {
    struct jr_recording *recording;
    uint64_t now, next_search;
    bool has_started;
    /* The Java ids of the threads to examine. */
    JR_ARRAY(uint64_t) suspects;
    JR_ARRAY(struct class_wait) open;
};

/* What is read of a suspect, or of the thread that may be in its way. */
struct examination {
    uint64_t vm_thread, running_java_id;
    struct jr_held_words *held;
};

static struct blocked_thread *blocked_of(struct jr_java_thread *thread)
{
    return jr_source_thread_state(thread, JR_SOURCE_class_waits);
}

static bool is_blocked_for_no_known_reason(struct jr_java_thread *thread)
{
    const struct jr_wait *wait = jr_wait_of(thread);
    return __atomic_load_n(&wait->kind, __ATOMIC_RELAXED) == 0 &&
           __atomic_load_n(&wait->blocked_on, __ATOMIC_RELAXED) == 0 &&
           !jr_is_in_earlier_wait(thread) &&
           jr_hotspot_state_of(thread->vm_thread) == JR_HOTSPOT_BLOCKED;
}

/* One that stays blocked for another reason is examined again each time that its wait doubles. */
static bool list_suspect(struct jr_java_thread *thread, void *context)
{
    struct class_waits *self = context;
    struct blocked_thread *blocked = blocked_of(thread);
    if (blocked->is_waiting)
        return false;
    if (!is_blocked_for_no_known_reason(thread))
        blocked->since = 0;
    else if (blocked->since == 0)
        *blocked = (struct blocked_thread){.since = self->now};
    if (blocked->since != 0 && self->now >= blocked->next_examination &&
        self->suspects.count < MOST_EXAMINED_A_TICK && JR_PUSH(self->suspects, thread->java_id))
        blocked->next_examination = self->now + JR_MIN(self->now - blocked->since, JR_SECOND);
    return false;
}

static uint64_t running_java_id(const struct jr_java_thread *thread)
{
    return thread->is_carrying ? thread->locking_java_id : thread->java_id;
}

static bool read_suspect(struct jr_java_thread *thread, void *context)
{
    struct examination *suspect = context;
    suspect->vm_thread = (uintptr_t)thread->vm_thread;
    suspect->running_java_id = running_java_id(thread);
    jr_class_wait_copy_words(thread->vm_thread, jr_vm.version, suspect->held);
    return is_blocked_for_no_known_reason(thread);
}

static bool is_initialiser(struct jr_java_thread *thread, void *context)
{
    struct examination *initialiser = context;
    initialiser->running_java_id = running_java_id(thread);
    return (uintptr_t)thread->vm_thread == initialiser->vm_thread;
}

static bool mark_waiting(struct jr_java_thread *thread, void *is_waiting)
{
    *blocked_of(thread) = (struct blocked_thread){.is_waiting = *(const bool *)is_waiting};
    return true;
}

/* The thread that takes stacks then finds the wait, and says where it is. */
static bool begin_waiting(struct jr_java_thread *thread, void *context)
{
    struct class_wait *wait = context;
    const struct jr_thread_stacks *stacks = jr_thread_stacks_of(thread);
    jr_stack_follow_wait(thread, &(struct jr_event){.kind = JR_EVENT_BLOCK});
    wait->thread = thread->track.id;
    wait->since = stacks != NULL ? stacks->since : 0;
    return true;
}

/* The thread has gone on by now, and may be in another wait. */
static bool end_waiting(struct jr_java_thread *thread, void *wait)
{
    struct jr_thread_stacks *stacks = jr_thread_stacks_of(thread);
    if (stacks != NULL &&
        atomic_compare_exchange_strong(&stacks->since, &((struct class_wait *)wait)->since, 0))
        stacks->wants_lock = false;
    return true;
}

static uint32_t lock_of(struct class_waits *self, uint64_t class)
{
    struct jr_names *names = &self->recording->names;
    for (size_t i = 0; i < self->open.count; i++)
        if (self->open.items[i].class == class && self->open.items[i].lock != 0)
            return self->open.items[i].lock;
    char *name = jr_class_internal_name(class);
    const uint32_t class_name = name != NULL ? jr_names_class(names, name) : 0;
    free(name);
    return jr_names_define(names, (struct jr_event){.kind = JR_EVENT_LOCK,
                                                    .lock = {0, class_name, JR_LOCK_CLASS_INIT}});
}

static void begin_wait(struct class_waits *self, struct class_wait wait)
{
    struct jr_recording *recording = self->recording;
    if (!JR_RESERVE(self->open, self->open.count + 1) ||
        !jr_threads_visit_one(&recording->threads, wait.waiter, begin_waiting, &wait))
        return;
    (void)jr_threads_visit_one(&recording->threads, wait.carrier, mark_waiting, &(bool){true});
    if (!self->has_started || !jr_recording_has(recording, JR_SOURCE_class_phases))
        wait.lock = lock_of(self, wait.class);
    self->open.items[self->open.count++] = wait;
    if (wait.lock == 0)
        return;
    jr_names_hold(&recording->names, JR_TABLE_LOCK, wait.lock);
    jr_emit_late(recording, wait.thread, wait.seen_at,
                 &(struct jr_event){.kind = JR_EVENT_BLOCK, .block = {wait.lock, wait.holder}});
}

static void end_wait(struct jr_recording *recording, struct class_wait *wait)
{
    if (wait->lock != 0) {
        jr_emit_late(recording, wait->thread, wait->seen_at,
                     &(struct jr_event){.kind = JR_EVENT_ACQUIRE, .acquire = {wait->lock}});
        jr_names_release(&recording->names, JR_TABLE_LOCK, wait->lock);
    }
    (void)jr_threads_visit_one(&recording->threads, wait->waiter, end_waiting, wait);
    (void)jr_threads_visit_one(&recording->threads, wait->carrier, mark_waiting, &(bool){false});
}

static void examine(struct class_waits *self, uint64_t java_id)
{
    struct jr_threads *threads = &self->recording->threads;
    struct jr_held_words held;
    struct examination suspect = {.held = &held};
    if (!jr_threads_visit_one(threads, java_id, read_suspect, &suspect))
        return;
    for (size_t i = 0; i < held.count; i++) {
        const uint64_t now = jr_clock_ns(CLOCK_MONOTONIC);
        struct examination holder = {.vm_thread = jr_class_initialiser(held.words[i])};
        if (holder.vm_thread != 0 && holder.vm_thread != suspect.vm_thread &&
            jr_threads_search(threads, is_initialiser, &holder)) {
            begin_wait(self,
                       (struct class_wait){java_id, suspect.running_java_id, holder.running_java_id,
                                           held.words[i], .seen_at = now});
            return;
        }
    }
}

/* A waiter cannot go on until the class is ready, or has failed. */
static void follow_open_waits(struct class_waits *self)
{
    size_t kept = 0;
    for (size_t i = 0; i < self->open.count; i++) {
        struct class_wait wait = self->open.items[i];
        if (jr_class_initialiser(wait.class) == 0) {
            end_wait(self->recording, &wait);
            continue;
        }
        wait.seen_at = self->now;
        self->open.items[kept++] = wait;
    }
    self->open.count = kept;
}

void jr_class_waits_add_holders(const struct jr_recording *recording, struct jr_map *holders)
{
    const struct class_waits *self = jr_source_state(recording, JR_SOURCE_class_waits);
    for (size_t i = 0; self != NULL && i < self->open.count; i++)
        (void)jr_map_set(holders, self->open.items[i].waiter, self->open.items[i].holder);
}

static void search(struct class_waits *self)
{
    self->suspects.count = 0;
    (void)jr_threads_search(&self->recording->threads, list_suspect, self);
    for (size_t i = 0; i < self->suspects.count; i++)
        examine(self, self->suspects.items[i]);
}

static void tick(struct jr_recording *recording)
{
    struct class_waits *self = jr_source_state(recording, JR_SOURCE_class_waits);
    self->now = jr_clock_ns(CLOCK_MONOTONIC);
    follow_open_waits(self);
    if (self->now < self->next_search)
        return;
    const uint64_t before = jr_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    search(self);
    self->next_search =
        self->now +
        JR_MIN((jr_clock_ns(CLOCK_THREAD_CPUTIME_ID) - before) * BUDGET_DIVISOR, JR_SECOND);
}

static bool start(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    (void)jni;
    struct class_waits *self = jr_source_state(recording, JR_SOURCE_class_waits);
    self->recording = recording;
    if (!jr_hotspot_knows_threads() || !jr_class_waits_are_readable())
        return jr_source_fail(recording, JR_SOURCE_class_waits,
                              "the agent cannot read this JVM's classes");
    self->now = jr_clock_ns(CLOCK_MONOTONIC);
    if (recording->attached)
        search(self);
    self->has_started = true;
    return true;
}

static void close_waits(void *state, JNIEnv *jni)
{
    (void)jni;
    struct class_waits *self = state;
    free(self->suspects.items);
    free(self->open.items);
}

const struct jr_source jr_source_class_waits = {
    .name = "waits for the initialisation of classes",
    .group = JR_GROUP_LOCKS,
    .needs_tested_jdk = true,
    .needs = JR_SOURCE_SET(waits),
    .follows = JR_SOURCE_SET(earlier_waits),
    .state_size = sizeof(struct class_waits),
    .thread_state_size = sizeof(struct blocked_thread),
    .start = start,
    .tick = tick,
    .close = close_waits,
};
