/* Thread.sleep. */
#include "agent/probes/natives.h"
#include "agent/probes/probe.h"
#include "agent/sources/waits/wait.h"

enum {
    FIRST_JDK_IN_NANOSECONDS = 21
};

static void(JNICALL *jvm_sleep)(JNIEnv *jni, jclass class, jlong time);

static void begin_sleep(JNIEnv *jni, jlong nanoseconds)
{
    struct jr_java_thread *self = jr_wait_thread(jni, JR_SOURCE_sleeps);
    if (self != NULL && nanoseconds >= 0)
        jr_wait_begin(self,
                      &(struct jr_event){.kind = JR_EVENT_SLEEP, .sleep = {(uint64_t)nanoseconds}},
                      jr_wait_deadline(nanoseconds));
}

static void JNICALL sleep_on_platform(JNIEnv *jni, jclass class, jlong time)
{
    const jlong unit = jr_vm.version >= FIRST_JDK_IN_NANOSECONDS ? 1 : (jlong)JR_MILLISECOND;
    begin_sleep(jni, time < 0 ? time : JR_MIN(time, INT64_MAX / unit) * unit);
    jvm_sleep(jni, class, time);
    struct jr_java_thread *self = jr_wait_known_thread(JR_SOURCE_sleeps);
    if (self != NULL)
        jr_wait_end(self, JR_EVENT_SLEEP,
                    (*jni)->ExceptionCheck(jni) ? JR_WAKE_INTERRUPT : JR_WAKE_TIMEOUT);
}

JR_PROBE(void, sleeping, jlong nanoseconds)
{
    begin_sleep(jni, nanoseconds);
}

/* The interrupt has been cleared by now, but nothing else ends a sleep early. */
JR_PROBE(void, slept, jthread thread)
{
    (void)jni;
    (void)thread;
    struct jr_java_thread *self = jr_wait_known_thread(JR_SOURCE_sleeps);
    if (self != NULL)
        jr_wait_end(self, JR_EVENT_SLEEP,
                    jr_wait_is_overdue(self) ? JR_WAKE_TIMEOUT : JR_WAKE_INTERRUPT);
}

static void hook_virtual_sleep(struct jr_recording *recording, const struct jr_class *class,
                               const struct jr_method_info *method, struct jr_method_plan *plan)
{
    (void)recording;
    (void)class;
    if (jr_wait_is_method(method, "sleepNanos", "(J)V")) {
        jr_plan_add_hook(plan, (struct jr_hook){.entry = {"sleeping", 1, {1}},
                                                .exit = {"slept", 1, {JR_HOOK_THIS}}});
    }
}

static const char *native_name(void)
{
    if (jr_vm.version > FIRST_JDK_IN_NANOSECONDS)
        return "sleepNanos0";
    return jr_vm.version >= JR_FIRST_JDK_WITH_CARRIERS ? "sleep0" : "sleep";
}

static bool wrap_sleep(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    const bool wrapped =
        jr_native_wrap(jni, &(struct jr_native){"java/lang/Thread", native_name(), "(J)V", true,
                                                (void (*)(void))sleep_on_platform, &jvm_sleep});
    return wrapped || jr_source_fail(recording, JR_SOURCE_sleeps, JR_NATIVE_UNKNOWN);
}

const struct jr_source jr_source_sleeps = {
    .name = "sleeps",
    .group = JR_GROUP_LOCKS,
    .follows = JR_SOURCE_SET(waits),
    .start = wrap_sleep,
    .wants_class = jr_wait_is_virtual_class,
    .plan = hook_virtual_sleep,
};
