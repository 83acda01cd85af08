/* Object.notify and notifyAll, for which JVMTI has no event. */
#include "agent/jvm/headers.h"
#include "agent/probes/natives.h"
#include "agent/recording/intern.h"
#include "agent/sources/waits/holders.h"
#include "agent/sources/waits/wait.h"
#include "agent/stacks/stacks.h"

static void(JNICALL *jvm_notify)(JNIEnv *jni, jobject object);
static void(JNICALL *jvm_notify_all)(JNIEnv *jni, jobject object);

static void write_notify(JNIEnv *jni, jobject object, bool all)
{
    struct jr_java_thread *self = jr_wait_thread(jni, JR_SOURCE_notifies);
    if (self == NULL)
        return;
    const uint32_t lock = jr_intern_find_lock(self->recording, object, JR_LOCK_MONITOR);
    if (!jr_notify_matters(self, lock, all))
        return;
    const struct jr_wait_stack stack = jr_stack_of_notifier(jni, self, lock);
    jr_emit(self, &(struct jr_event){.kind = JR_EVENT_NOTIFY,
                                     .notify = {lock, all, stack.frame, stack.is_inferred}});
    if (lock != 0)
        jr_holders_refresh(self->recording, lock);
}

/*
 * The JVM refuses a caller that does not hold the monitor. Where a notified thread wakes at once,
 * the record must come before the call, and so must that check.
 */
static void call_and_write(JNIEnv *jni, jobject object, bool all)
{
    const struct jr_recording *recording = jr_recording_current();
    const bool writes =
        recording != NULL && (!recording->options.light || jr_may_have_waiters(jni, object));
    const bool writes_first = jr_vm.version >= JR_FIRST_JDK_THAT_WAKES_AT_NOTIFY;
    if (writes && writes_first && jr_vm_holds_lock(jni, object))
        write_notify(jni, object, all);
    (all ? jvm_notify_all : jvm_notify)(jni, object);
    if (writes && !writes_first && !(*jni)->ExceptionCheck(jni))
        write_notify(jni, object, all);
}

static void JNICALL notify(JNIEnv *jni, jobject object)
{
    call_and_write(jni, object, false);
}

static void JNICALL notify_all(JNIEnv *jni, jobject object)
{
    call_and_write(jni, object, true);
}

static bool wrap_notifies(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    const bool wrapped =
        jr_native_wrap(jni, &(struct jr_native){"java/lang/Object", "notify", "()V", false,
                                                (void (*)(void))notify, &jvm_notify}) &&
        jr_native_wrap(jni, &(struct jr_native){"java/lang/Object", "notifyAll", "()V", false,
                                                (void (*)(void))notify_all, &jvm_notify_all});
    return wrapped || jr_source_fail(recording, JR_SOURCE_notifies, JR_NATIVE_UNKNOWN);
}

const struct jr_source jr_source_notifies = {
    .name = "notifications",
    .group = JR_GROUP_LOCKS,
    .extent = JR_EXTENT_DETAIL,
    .follows = JR_SOURCE_SET(monitors) | JR_SOURCE_SET(waits),
    .start = wrap_notifies,
};
