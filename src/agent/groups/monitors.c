/* Monitors: contended entry, and Object.wait. */
#include "agent/hotspot/owner.h"
#include "agent/hotspot/structs.h"
#include "agent/intern.h"

/* Thread.holdsLock, without the Java call that would fail on a full stack. */
static jboolean(JNICALL *holds_lock)(JNIEnv *jni, jclass unused, jobject object);

static void JNICALL on_contended_enter(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object)
{
    (void)jvmti;
    (void)thread;
    struct jr_thread *self = jr_thread_current(jni);
    if (self == NULL)
        return;
    self->blocked_on = jr_intern_lock(self->recording, jni, object, JR_LOCK_MONITOR);
    const uint64_t holder = jr_owner_awaited_by(self->recording, jr_self.platform);
    jr_emit(self, &(struct jr_event){.kind = JR_EVENT_BLOCK, .block = {self->blocked_on, holder}});
}

/* This runs with the monitor held, so it looks the lock up only if it must. */
static void JNICALL on_contended_entered(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread,
                                         jobject object)
{
    (void)jvmti;
    (void)thread;
    struct jr_thread *self = jr_thread_current(jni);
    if (self == NULL)
        return;
    const uint32_t lock = self->blocked_on != 0
                              ? self->blocked_on
                              : jr_intern_lock(self->recording, jni, object, JR_LOCK_MONITOR);
    self->blocked_on = 0;
    jr_emit(self, &(struct jr_event){.kind = JR_EVENT_ACQUIRE, .acquire = {lock}});
}

static bool is_interrupted(jvmtiEnv *jvmti, jthread thread)
{
    jint state = 0;
    (*jvmti)->GetThreadState(jvmti, thread, &state);
    return (state & JVMTI_THREAD_STATE_INTERRUPTED) != 0;
}

static void JNICALL on_wait(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object,
                            jlong timeout)
{
    struct jr_thread *self = jr_thread_current(jni);
    /* The JVM also announces a wait that it is about to refuse, and sends no end for that. */
    if (self == NULL || timeout < 0 || !holds_lock(jni, NULL, object))
        return;
    self->waiting = true;
    self->interrupted_before_wait = is_interrupted(jvmti, thread);
    const uint32_t lock = jr_intern_lock(self->recording, jni, object, JR_LOCK_MONITOR);
    jr_emit(self, &(struct jr_event){.kind = JR_EVENT_WAIT, .wait = {lock, timeout > 0}});
}

static void JNICALL on_waited(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object,
                              jboolean timed_out)
{
    (void)object;
    struct jr_thread *self = jr_thread_current(jni);
    /* A wait for another thread's class initialisation has an end but no beginning. */
    if (self == NULL || !self->waiting)
        return;
    self->waiting = false;
    enum jr_wake_cause cause = JR_WAKE_OTHER;
    if (timed_out)
        cause = JR_WAKE_TIMEOUT;
    else if (self->interrupted_before_wait || is_interrupted(jvmti, thread))
        cause = JR_WAKE_INTERRUPT;
    jr_emit(self, &(struct jr_event){.kind = JR_EVENT_WAKE, .wake = {cause}});
}

static bool find_holds_lock(struct jr_recording *recording, jvmtiEnv *jvmti)
{
    (void)recording;
    (void)jvmti;
    *(void **)&holds_lock = jr_hotspot_symbol("JVM_HoldsLock");
    return holds_lock != NULL;
}

const struct jr_source jr_source_monitors = {
    .name = "monitor waits",
    .group = JR_GROUP_LOCKS,
    .capabilities = {.can_generate_monitor_events = 1},
    .callbacks = {JR_CALLBACK(JVMTI_EVENT_MONITOR_CONTENDED_ENTER, on_contended_enter),
                  JR_CALLBACK(JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, on_contended_entered),
                  JR_CALLBACK(JVMTI_EVENT_MONITOR_WAIT, on_wait),
                  JR_CALLBACK(JVMTI_EVENT_MONITOR_WAITED, on_waited)},
    .load = find_holds_lock,
};
