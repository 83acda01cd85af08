/* The stacks that the program's threads take of themselves. */
#include "agent/stacks/stacks.h"

#include "agent/hotspot/threads.h"
#include "agent/jvm/members.h"
#include "agent/stacks/frames.h"
#include "agent/stacks/state.h"
#include "agent/writer/clock.h"
#include "base/hash.h"
#include "base/strings.h"

#include <errno.h>
#include <stdlib.h>

/* How far a budget may be overdrawn, in the time that it takes to pay that back. */
#define CREDIT_NS (20 * JR_SECOND)
/* Past the budget, a wait of this length has as much credit again. */
#define VERY_LONG_WAIT_NS (20 * JR_MILLISECOND)
/* A routine stack is taken again after this long. */
#define ROUTINE_LIFE_NS (5 * JR_SECOND)
/* A stack that took longer was waiting for a CPU or a collection. */
#define LONGEST_STACK_NS (200 * JR_MICROSECOND)

enum {
    /* The stacks of waits and wakers may take this fraction of one CPU. */
    BUDGET_DIVISOR = 50,
    /* Routine stacks may take this fraction, and are repeated beyond it. */
    ROUTINE_BUDGET_DIVISOR = 1000,
    /* So many equal stacks, and no other, make a routine. */
    ROUTINE_STACKS = 4,
    ROUTINES_A_THREAD = 16,
    /*
     * HotSpot leaves a native method 80 KiB, and the old sockets' natives take 64 of them. Its own
     * walk and our trace need about half of this.
     */
    NATIVE_STACK_NEEDED = 48 << 10,
};

/*
 * A server's threads wait in the same few places all day, and a stack costs most when a long wait
 * has left the caches cold. A place is told by the stack pointer, and by what is awaited.
 */
struct jr_routine {
    uint64_t key;
    uint32_t frame;
    uint32_t stacks; /* zero once two have differed */
    uint64_t mean_wait_ns, taken_at;
};

/* Takes off the library's frames that lie inside the program's innermost one, if it has any. */
static void leave_library(JNIEnv *jni, struct jr_stack_trace *trace,
                          struct jr_library_frames library)
{
    jint inside = library.innermost;
    bool is_program = false;
    for (jint i = inside; i < trace->count && !is_program; i++) {
        struct jr_method_names names;
        const bool is_read = jr_method_names_read(&names, jni, trace->frames[i].method);
        if (is_read && library.has_class(names.class_name))
            inside = i + 1;
        else
            is_program = is_read && !jr_has_prefix(names.class_name, "java/");
        jr_method_names_free(&names);
    }
    /* A stack that fills the trace is marked as cut, and must stay so. */
    if (!is_program || trace->count == (jint)JR_COUNT(trace->frames))
        return;
    trace->count -= inside;
    memmove(trace->frames, trace->frames + inside, (size_t)trace->count * sizeof *trace->frames);
}

/* Not inlined, so that the trace takes room on the native stack only after that was checked. */
static __attribute__((noinline)) uint32_t take(JNIEnv *jni, struct jr_recording *recording,
                                               struct jr_library_frames library)
{
    /* With no thread named, JVMTI would first stop every carrier from changing threads. */
    jthread thread = jr_vm_current_thread(jni);
    struct jr_stack_trace trace;
    const bool is_read = thread != NULL && jr_frames_read(recording, thread, &trace);
    if (is_read && library.has_class != NULL)
        leave_library(jni, &trace, library);
    const uint32_t frame = is_read ? jr_frames_intern(recording, jni, &trace) : 0;
    (*jni)->DeleteLocalRef(jni, thread);
    return frame;
}

uint32_t jr_stack_take(JNIEnv *jni, struct jr_java_thread *self)
{
    return jr_stack_take_outside(jni, self, (struct jr_library_frames){0});
}

uint32_t jr_stack_take_outside(JNIEnv *jni, struct jr_java_thread *self,
                               struct jr_library_frames library)
{
    if (self == NULL || !jr_recording_has(self->recording, JR_SOURCE_frames) ||
        jr_store_halted(&self->recording->store))
        return 0;
    if (jr_self.platform == NULL ||
        jr_hotspot_stack_room(jr_self.platform->vm_thread) < NATIVE_STACK_NEEDED) {
        struct jr_stacks *stacks = jr_source_state(self->recording, JR_SOURCE_stacks);
        if (stacks != NULL)
            stacks->skipped++;
        return 0;
    }
    const int error = errno;
    const uint32_t frame = take(jni, self->recording, library);
    errno = error;
    return frame;
}

/*
 * The entry with this key, or else the oldest. NULL for a virtual thread, whose stack pointer says
 * nothing of its stack.
 */
static struct jr_routine *routine_of(struct jr_java_thread *self, uint64_t key)
{
    struct jr_routine **routines = &jr_thread_stacks_of(self)->routines;
    if (*routines == NULL && self->kind == JR_THREAD_PLATFORM)
        *routines = calloc(ROUTINES_A_THREAD, sizeof **routines);
    struct jr_routine *found = *routines;
    for (size_t i = 1; found != NULL && found->key != key && i < ROUTINES_A_THREAD; i++)
        if ((*routines)[i].key == key || (*routines)[i].taken_at < found->taken_at)
            found = &(*routines)[i];
    return found;
}

static _Atomic uint32_t *routine_frame(struct jr_stacks *stacks, uint32_t frame)
{
    return &stacks->routine_frames[frame % JR_COUNT(stacks->routine_frames)];
}

/* Each thread of a pool has its own stack pointers, and the JIT keeps changing them. */
static void learn(struct jr_stacks *stacks, struct jr_routine *routine, struct jr_routine seen)
{
    _Atomic uint32_t *known = routine_frame(stacks, seen.frame);
    if (routine->key == seen.key) {
        const bool is_same = routine->stacks != 0 && routine->frame == seen.frame;
        seen.stacks = is_same ? JR_MIN(routine->stacks + 1, ROUTINE_STACKS) : 0;
        seen.mean_wait_ns = (routine->mean_wait_ns * 3 + seen.mean_wait_ns) / 4;
        if (!is_same) {
            *routine_frame(stacks, routine->frame) = ~routine->frame;
            *known = ~seen.frame;
        } else if (seen.stacks == ROUTINE_STACKS && *known != ~seen.frame) {
            *known = seen.frame;
        }
    } else if (*known == seen.frame) {
        seen.stacks = ROUTINE_STACKS;
    }
    *routine = seen;
}

/* Threads that race here may be charged for one stack only. */
static void charge(_Atomic uint64_t *paid_until, uint64_t now, uint64_t time)
{
    const uint64_t before = *paid_until;
    *paid_until = JR_MAX(before, now) + time;
}

/* For a wait that began at `since`. An unusually long one always has its stack taken. */
static struct jr_wait_stack take_if_long(JNIEnv *jni, struct jr_java_thread *self, uint64_t since,
                                         uint64_t awaited)
{
    struct jr_stacks *stacks = jr_source_state(self->recording, JR_SOURCE_stacks);
    const uint64_t now = since != 0 ? jr_clock_ns(CLOCK_MONOTONIC) : 0;
    if (now < since + JR_LONG_WAIT_NS)
        return (struct jr_wait_stack){0};
    const uint64_t waited = now - since;
    const uint64_t key = jr_digest(jr_digest(0, (uintptr_t)__builtin_frame_address(0)), awaited);
    struct jr_routine *routine = routine_of(self, key);
    const bool is_routine = routine != NULL && routine->key == key &&
                            routine->stacks == ROUTINE_STACKS && routine->frame != 0 &&
                            waited <= 3 * routine->mean_wait_ns &&
                            now - routine->taken_at < ROUTINE_LIFE_NS;
    if (is_routine && stacks->routine_paid_until > now + CREDIT_NS / 2 &&
        jr_names_renew(&self->recording->names, JR_TABLE_FRAME, routine->frame)) {
        stacks->inferred++;
        return (struct jr_wait_stack){routine->frame, true};
    }
    if (stacks->paid_until > now + (waited >= VERY_LONG_WAIT_NS ? 2 * CREDIT_NS : CREDIT_NS)) {
        stacks->skipped++;
        return (struct jr_wait_stack){0};
    }
    const uint32_t frame = jr_stack_take(jni != NULL ? jni : jr_vm_jni(), self);
    const uint64_t took = jr_clock_ns(CLOCK_MONOTONIC) - now;
    const uint64_t cost = JR_MIN(took, LONGEST_STACK_NS);
    charge(&stacks->paid_until, now, cost * BUDGET_DIVISOR);
    if (is_routine)
        charge(&stacks->routine_paid_until, now, cost * ROUTINE_BUDGET_DIVISOR);
    if (routine != NULL)
        learn(stacks, routine, (struct jr_routine){key, frame, 1, waited, now});
    return (struct jr_wait_stack){frame, false};
}

/* NULL unless stacks are recorded. */
static struct jr_thread_stacks *state_of(struct jr_java_thread *thread)
{
    return thread != NULL && jr_recording_has(thread->recording, JR_SOURCE_stacks)
               ? jr_thread_stacks_of(thread)
               : NULL;
}

static struct jr_wait_set *wait_set_of(const struct jr_java_thread *thread, uint64_t lock)
{
    struct jr_stacks *stacks = jr_source_state(thread->recording, JR_SOURCE_stacks);
    return &stacks->wait_sets[lock % JR_COUNT(stacks->wait_sets)];
}

/* Returns when the wait began, or zero if there was none. */
static uint64_t close_wait(struct jr_java_thread *thread, struct jr_thread_stacks *state)
{
    const uint64_t since = atomic_load_explicit(&state->since, memory_order_relaxed);
    atomic_store_explicit(&state->since, 0, memory_order_release);
    atomic_store_explicit(&state->wants_lock, false, memory_order_relaxed);
    if (state->monitor != 0)
        wait_set_of(thread, state->monitor)->count--;
    state->monitor = 0;
    return since;
}

/* Not the target of I/O, since each of a server's clients has its own. */
static uint64_t awaited_in(const struct jr_event *event)
{
    switch (event->kind) {
    case JR_EVENT_PARK:
        return jr_map_pair(event->park.blocker, (uint32_t)event->park.lock);
    case JR_EVENT_SLEEP:
        return event->sleep.requested_ns;
    case JR_EVENT_IO:
        return ~jr_map_pair(event->io.kind, (uint32_t)event->io.operation);
    default:
        return event->field[0];
    }
}

void jr_stack_follow_wait(struct jr_java_thread *thread, const struct jr_event *event)
{
    struct jr_thread_stacks *state = state_of(thread);
    if (state == NULL)
        return;
    (void)close_wait(thread, state);
    atomic_store_explicit(&state->since, jr_clock_ns(CLOCK_MONOTONIC), memory_order_release);
    state->awaited = awaited_in(event);
    if (event->kind == JR_EVENT_WAIT && event->wait.lock != 0) {
        state->monitor = (uint32_t)event->wait.lock;
        struct jr_wait_set *set = wait_set_of(thread, state->monitor);
        if (set->count++ == 0)
            set->since = state->since;
    } else if (event->kind == JR_EVENT_BLOCK ||
               (event->kind == JR_EVENT_PARK && event->park.lock != 0)) {
        state->wants_lock = true;
        struct jr_stacks *stacks = jr_source_state(thread->recording, JR_SOURCE_stacks);
        uint64_t armed = JR_ALARM_ARMED;
        if (stacks->alarm == armed &&
            atomic_compare_exchange_strong(&stacks->alarm, &armed, thread->java_id))
            (void)sem_post(&stacks->wake_up);
    }
}

void jr_stack_write_wait(struct jr_java_thread *self)
{
    struct jr_thread_stacks *state = state_of(self);
    if (state == NULL)
        return;
    const struct jr_wait_stack stack =
        take_if_long(NULL, self, close_wait(self, state), state->awaited);
    if (stack.frame != 0)
        jr_emit(self,
                &(struct jr_event){.kind = JR_EVENT_WAIT_STACK,
                                   .wait_stack = {stack.frame, .inferred = stack.is_inferred}});
}

void jr_stack_forget_wait(struct jr_java_thread *thread)
{
    struct jr_thread_stacks *state = state_of(thread);
    if (state != NULL)
        (void)close_wait(thread, state);
}

static bool read_since(struct jr_java_thread *thread, void *since)
{
    *(uint64_t *)since = jr_thread_stacks_of(thread)->since;
    return true;
}

struct jr_wait_stack jr_stack_of_unparker(JNIEnv *jni, struct jr_java_thread *self, uint64_t target)
{
    uint64_t since = 0;
    /* A virtual thread that is waiting runs only the scheduler, as it leaves its carrier. */
    if (state_of(self) == NULL || jr_thread_stacks_of(self)->since != 0)
        return (struct jr_wait_stack){0};
    (void)jr_threads_visit_one(&self->recording->threads, target, read_since, &since);
    return take_if_long(jni, self, since, 0);
}

struct jr_wait_stack jr_stack_of_notifier(JNIEnv *jni, struct jr_java_thread *self, uint32_t lock)
{
    if (state_of(self) == NULL || lock == 0 || wait_set_of(self, lock)->count == 0)
        return (struct jr_wait_stack){0};
    return take_if_long(jni, self, wait_set_of(self, lock)->since, lock);
}

static bool prepare(struct jr_recording *recording, jvmtiEnv *jvmti)
{
    (void)jvmti;
    struct jr_stacks *stacks = jr_source_state(recording, JR_SOURCE_stacks);
    return sem_init(&stacks->wake_up, 0, 0) == 0;
}

static void write_skipped(struct jr_recording *recording)
{
    struct jr_stacks *stacks = jr_source_state(recording, JR_SOURCE_stacks);
    const uint64_t count = atomic_exchange(&stacks->skipped, 0);
    const uint64_t inferred = atomic_exchange(&stacks->inferred, 0);
    if (count + inferred > 0)
        jr_emit_system(recording, &(struct jr_event){.kind = JR_EVENT_SKIPPED_STACKS,
                                                     .skipped_stacks = {count, inferred}});
}

static void free_routines(JNIEnv *jni, struct jr_java_thread *thread)
{
    (void)jni;
    free(jr_thread_stacks_of(thread)->routines);
}

const struct jr_source jr_source_stacks = {
    .name = "stacks of waits",
    .group = JR_GROUP_STACKS,
    .stage = JR_STAGE_AFTER_PROBES,
    .needs = JR_SOURCE_SET(frames),
    .state_size = sizeof(struct jr_stacks),
    .thread_state_size = sizeof(struct jr_thread_stacks),
    .load = prepare,
    .tick = write_skipped,
    .stop = write_skipped,
    .close_thread = free_routines,
};
