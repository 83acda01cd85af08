/* Monitors: contended entry, and Object.wait. */
#include "agent/probes/natives.h"
#include "agent/recording/intern.h"
#include "agent/recording/unavailable.h"
#include "agent/sources/waits/holders.h"
#include "agent/sources/waits/owner.h"
#include "agent/sources/waits/wait.h"
#include "agent/stacks/stacks.h"
#include "agent/writer/clock.h"

enum {
    FIRST_JDK_THAT_UNMOUNTS_IN_WAIT = 24,
    FIRST_JDK_THAT_WAKES_VIRTUAL_THREADS_AT_NOTIFY = 27,
};

struct monitors {
    atomic_bool has_noted_reentry;
};

static void(JNICALL *jvm_wait)(JNIEnv *jni, jobject object, jlong timeout);
static jclass thread_class;

/* NULL too within a virtual thread's park or sleep, where the scheduler takes its own locks. */
static struct jr_java_thread *contender(JNIEnv *jni)
{
    struct jr_java_thread *self = jr_wait_thread(jni, JR_SOURCE_monitors);
    return self != NULL && (jr_wait_of(self)->kind == 0 || jr_wait_of(self)->kind == JR_EVENT_WAIT)
               ? self
               : NULL;
}

/* A thread's last act, after its end event, is to lock its own object and wake those who join it.
 */
static bool has_ended(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object)
{
    if (jr_thread_known(jr_recording_current()) != NULL ||
        !(*jni)->IsSameObject(jni, thread, object))
        return false;
    jint frames = 0;
    (void)(*jvmti)->GetFrameCount(jvmti, NULL, &frames);
    return frames == 0;
}

/*
 * Later JDKs wake a notified thread at once, and report its wait for the monitor. The trace has
 * that wait from the notify on, and the wrapper ends it.
 */
static bool reenters_after_notify(struct jr_java_thread *self)
{
    const struct jr_wait *wait = jr_wait_of(self);
    return jr_vm.version >= JR_FIRST_JDK_THAT_WAKES_AT_NOTIFY && wait->kind == JR_EVENT_WAIT &&
           wait->sees_return && wait->cause == JR_WAKE_OTHER;
}

static void JNICALL on_contended_enter(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object)
{
    struct jr_java_thread *self = has_ended(jvmti, jni, thread, object) ? NULL : contender(jni);
    if (self == NULL || reenters_after_notify(self))
        return;
    jr_wait_end(self, JR_EVENT_WAIT, jr_wait_of(self)->cause);
    const uint32_t lock = jr_intern_lock(self->recording, jni, object, JR_LOCK_MONITOR);
    const uint8_t *monitor = jr_monitor_awaited_by(self->recording, jr_self.platform);
    jr_monitor_tag_held(self);
    const uint64_t holder = jr_monitor_holder(self->recording, monitor, object);
    const struct jr_event block = {.kind = JR_EVENT_BLOCK, .block = {lock, holder}};
    jr_emit(self, &block);
    jr_stack_follow_wait(self, &block);
    jr_wait_of(self)->blocked_on = lock;
    if (monitor != NULL)
        jr_holders_watch(
            jni, self, (struct jr_watch){.lock = lock, .first_holder = holder, .monitor = monitor});
}

/* This runs with the monitor held, so it looks the lock up only if it must. */
static void JNICALL on_contended_entered(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread,
                                         jobject object)
{
    struct jr_java_thread *self = has_ended(jvmti, jni, thread, object) ? NULL : contender(jni);
    if (self == NULL || reenters_after_notify(self))
        return;
    const uint32_t lock = jr_wait_of(self)->blocked_on != 0
                              ? jr_wait_of(self)->blocked_on
                              : jr_intern_lock(self->recording, jni, object, JR_LOCK_MONITOR);
    jr_wait_of(self)->blocked_on = 0;
    jr_stack_write_wait(self);
    jr_emit(self, &(struct jr_event){.kind = JR_EVENT_ACQUIRE, .acquire = {lock}});
    jr_holders_forget(jni, self);
}

static void JNICALL on_wait(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object,
                            jlong timeout)
{
    (void)jvmti;
    struct jr_java_thread *self = contender(jni);
    /* The JVM also announces a wait that it is about to refuse, and sends no end for that. */
    if (self == NULL || timeout < 0 || !jr_vm_holds_lock(jni, object))
        return;
    jr_wait_of(self)->cause = jr_vm_is_interrupted(jni, thread) ? JR_WAKE_INTERRUPT : JR_WAKE_OTHER;
    const uint32_t lock = jr_intern_lock(self->recording, jni, object, JR_LOCK_MONITOR);
    jr_monitor_tag_held(self);
    const bool is_join = thread_class != NULL && (*jni)->IsInstanceOf(jni, object, thread_class);
    jr_wait_begin(
        self,
        &(struct jr_event){.kind = JR_EVENT_WAIT,
                           .wait = {lock, timeout > 0, is_join ? jr_vm_thread_id(jni, object) : 0}},
        JR_NO_DEADLINE);
    if (jr_wait_of(self)->sees_return)
        jr_holders_watch(jni, self, (struct jr_watch){.lock = lock, .platform = jr_self.platform});
}

/* The JVM ends such a thread's wait at the notify, and sends nothing when it has the monitor. */
static void note_unseen_reentry(struct jr_java_thread *self)
{
    struct monitors *monitors = self->recording->sources[JR_SOURCE_monitors].state;
    if (self->kind == JR_THREAD_VIRTUAL &&
        jr_vm.version >= FIRST_JDK_THAT_WAKES_VIRTUAL_THREADS_AT_NOTIFY &&
        !atomic_exchange(&monitors->has_noted_reentry, true))
        jr_names_unavailable(&self->recording->names, JR_GROUP_LOCKS, JR_EXTENT_PART,
                             "re-entry after Object.wait, of virtual threads (from JDK 27 on, the "
                             "JVM does not report it)");
}

/* This comes before the thread has its monitor back, which a notified one gets with no event. */
static void JNICALL on_waited(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object,
                              jboolean timed_out)
{
    (void)jvmti;
    (void)object;
    struct jr_java_thread *self = contender(jni);
    /* A wait for another thread's class initialisation has an end but no beginning. */
    if (self == NULL || jr_wait_of(self)->kind != JR_EVENT_WAIT)
        return;
    if (timed_out) {
        jr_wait_of(self)->cause = JR_WAKE_TIMEOUT;
        jr_wait_of(self)->woken_at = jr_clock_ns(CLOCK_MONOTONIC);
    } else if (jr_vm_is_interrupted(jni, thread)) {
        jr_wait_of(self)->cause = JR_WAKE_INTERRUPT;
    }
    note_unseen_reentry(self);
    if (!jr_wait_of(self)->sees_return)
        jr_wait_end(self, JR_EVENT_WAIT, jr_wait_of(self)->cause);
}

/* A notified thread may be interrupted or time out in the queue, where it stays with no event. */
static enum jr_wake_cause final_cause(JNIEnv *jni, const struct jr_wait *wait)
{
    if ((*jni)->ExceptionCheck(jni))
        return JR_WAKE_INTERRUPT;
    return wait->cause == JR_WAKE_TIMEOUT &&
                   jr_clock_ns(CLOCK_MONOTONIC) - wait->woken_at < JR_MILLISECOND
               ? JR_WAKE_TIMEOUT
               : JR_WAKE_OTHER;
}

static void JNICALL wait_and_reenter(JNIEnv *jni, jobject object, jlong timeout)
{
    struct jr_java_thread *self = contender(jni);
    /* For a thread that unmounts, the native returns at once, and nothing may follow it. */
    if (self == NULL ||
        (self->kind == JR_THREAD_VIRTUAL && jr_vm.version >= FIRST_JDK_THAT_UNMOUNTS_IN_WAIT)) {
        jvm_wait(jni, object, timeout);
        return;
    }
    jr_wait_of(self)->sees_return = true;
    jvm_wait(jni, object, timeout);
    self = jr_wait_known_thread(JR_SOURCE_monitors);
    if (self == NULL)
        return;
    jr_wait_of(self)->sees_return = false;
    jr_wait_end(self, JR_EVENT_WAIT, final_cause(jni, jr_wait_of(self)));
    jr_holders_forget(jni, self);
}

static bool wrap_wait(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    if (thread_class == NULL)
        thread_class = jr_vm_keep_class(jni, "java/lang/Thread");
    const char *name = jr_vm.version >= JR_FIRST_JDK_WITH_CARRIERS ? "wait0" : "wait";
    if (!jr_native_wrap(jni, &(struct jr_native){"java/lang/Object", name, "(J)V", false,
                                                 (void (*)(void))wait_and_reenter, &jvm_wait}))
        jr_say_unavailable(recording, JR_GROUP_LOCKS, JR_EXTENT_PART,
                           "re-entry after Object.wait (" JR_NATIVE_UNKNOWN ")");
    return true;
}

const struct jr_source jr_source_monitors = {
    .name = "monitor waits",
    .group = JR_GROUP_LOCKS,
    .state_size = sizeof(struct monitors),
    .follows = JR_SOURCE_SET(monitor_owners) | JR_SOURCE_SET(waits),
    .capabilities = {.can_generate_monitor_events = 1},
    .callbacks = {JR_CALLBACK(JVMTI_EVENT_MONITOR_CONTENDED_ENTER, on_contended_enter),
                  JR_CALLBACK(JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, on_contended_entered),
                  JR_CALLBACK(JVMTI_EVENT_MONITOR_WAIT, on_wait),
                  JR_CALLBACK(JVMTI_EVENT_MONITOR_WAITED, on_waited)},
    .start = wrap_wait,
};
