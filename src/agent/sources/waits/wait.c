#include "agent/sources/waits/wait.h"

#include "agent/stacks/stacks.h"
#include "agent/writer/clock.h"

enum {
    SLOTS = 1024
};

/* Locks and threads that share a slot cause needless records, but never a missing one. */
struct waiters {
    struct wait_set {
        _Atomic uint32_t waiting;
        /* A lock, and the most threads that it has left to notify; a new wait clears it. */
        _Atomic uint64_t unnotified;
    } by_lock[SLOTS];
    /* How often a park has begun or ended, by Java id. */
    _Atomic uint32_t parks[SLOTS];
};

static struct waiters *waiters_of(const struct jr_java_thread *thread)
{
    return thread->recording->sources[JR_SOURCE_waits].state;
}

static void count_wait(struct jr_java_thread *thread, enum jr_event_kind kind, bool begins)
{
    if (!thread->recording->options.light)
        return;
    if (kind == JR_EVENT_PARK)
        waiters_of(thread)->parks[thread->java_id % SLOTS]++;
    if (kind != JR_EVENT_WAIT)
        return;
    struct wait_set *set = &waiters_of(thread)->by_lock[jr_wait_of(thread)->waits_on % SLOTS];
    set->waiting += begins ? 1 : UINT32_MAX;
    if (begins)
        set->unnotified = 0;
}

bool jr_notify_matters(struct jr_java_thread *self, uint32_t lock, bool all)
{
    if (!self->recording->options.light)
        return true;
    struct wait_set *set = &waiters_of(self)->by_lock[lock % SLOTS];
    const uint64_t known = set->unnotified;
    const uint32_t most = known >> 32 == lock ? (uint32_t)known : set->waiting;
    if (lock == 0 || most == 0)
        return false;
    set->unnotified = (uint64_t)lock << 32 | (all ? 0 : most - 1);
    return true;
}

/* A thread has one permit, so a second unpark before its next park or wake-up adds nothing. */
bool jr_unpark_matters(struct jr_java_thread *self, uint64_t target)
{
    if (!self->recording->options.light)
        return true;
    struct jr_wait *own = jr_wait_of(self);
    const uint32_t parks = waiters_of(self)->parks[target % SLOTS];
    const bool repeats = own->unparked == target && own->parks_of_unparked == parks;
    own->unparked = target;
    own->parks_of_unparked = parks;
    return !repeats;
}

static struct jr_java_thread *if_recording(struct jr_java_thread *thread, size_t source)
{
    return thread != NULL && jr_recording_has(thread->recording, source) ? thread : NULL;
}

struct jr_java_thread *jr_wait_thread(JNIEnv *jni, size_t source)
{
    return if_recording(jr_thread_current(jni), source);
}

struct jr_java_thread *jr_wait_known_thread(size_t source)
{
    return if_recording(jr_thread_known(jr_recording_current()), source);
}

uint64_t jr_wait_deadline(jlong nanoseconds)
{
    return jr_clock_ns(CLOCK_MONOTONIC) + (uint64_t)JR_MAX(nanoseconds, 0);
}

bool jr_wait_is_overdue(struct jr_java_thread *thread)
{
    return jr_wait_of(thread)->deadline != JR_NO_DEADLINE &&
           jr_clock_ns(CLOCK_MONOTONIC) >= jr_wait_of(thread)->deadline;
}

void jr_wait_begin(struct jr_java_thread *thread, const struct jr_event *event, uint64_t deadline)
{
    jr_wait_of(thread)->kind = event->kind;
    jr_wait_of(thread)->deadline = deadline;
    jr_wait_of(thread)->waits_on = event->kind == JR_EVENT_WAIT ? (uint32_t)event->wait.lock : 0;
    jr_emit(thread, event);
    count_wait(thread, event->kind, true);
    jr_stack_follow_wait(thread, event);
}

/* Past its deadline, a thread was only waiting for a CPU or a carrier. */
static void write_lateness(struct jr_java_thread *thread)
{
    const uint64_t timer_slack = 200 * JR_MICROSECOND;
    const uint64_t now = jr_clock_ns(CLOCK_MONOTONIC);
    const uint64_t late = now - JR_MIN(jr_wait_of(thread)->deadline, now);
    if (late > timer_slack && jr_recording_has(thread->recording, JR_SOURCE_cpu))
        jr_emit(thread, &(struct jr_event){.kind = JR_EVENT_OVERDUE, .overdue = {late}});
}

void jr_wait_end(struct jr_java_thread *thread, enum jr_event_kind kind, enum jr_wake_cause cause)
{
    if (jr_wait_of(thread)->kind != kind)
        return;
    jr_wait_of(thread)->kind = 0;
    count_wait(thread, kind, false);
    if (cause == JR_WAKE_TIMEOUT)
        write_lateness(thread);
    jr_stack_write_wait(thread);
    jr_emit(thread, &(struct jr_event){.kind = JR_EVENT_WAKE, .wake = {cause}});
}

bool jr_wait_is_virtual_class(struct jr_recording *recording, const struct jr_class *class)
{
    (void)recording;
    return strcmp(class->name, "java/lang/VirtualThread") == 0;
}

bool jr_wait_is_method(const struct jr_method_info *method, const char *name,
                       const char *descriptor)
{
    return strcmp(method->name, name) == 0 && strcmp(method->descriptor, descriptor) == 0;
}

/* It records nothing itself, and only holds the state that the others share. */
const struct jr_source jr_source_waits = {
    .name = "waits",
    .group = JR_GROUP_LOCKS,
    .state_size = sizeof(struct waiters),
    .thread_state_size = sizeof(struct jr_wait),
};
