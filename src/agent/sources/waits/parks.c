/* Parks and unparks. Pools bypass LockSupport, so these are seen in Unsafe and VirtualThread. */
#include "agent/probes/natives.h"
#include "agent/probes/probe.h"
#include "agent/sources/waits/holders.h"
#include "agent/sources/waits/synchronizer.h"
#include "agent/sources/waits/wait.h"
#include "agent/stacks/stacks.h"
#include "agent/writer/clock.h"

static void(JNICALL *jvm_park)(JNIEnv *jni, jobject unsafe, jboolean is_absolute, jlong time);
static void(JNICALL *jvm_unpark)(JNIEnv *jni, jobject unsafe, jthread target);

static void begin_park(JNIEnv *jni, struct jr_java_thread *self, jthread thread, uint64_t deadline)
{
    const struct jr_blocker blocker = jr_blocker_of(self->recording, jni, thread);
    jr_wait_begin(
        self,
        &(struct jr_event){.kind = JR_EVENT_PARK,
                           .park = {blocker.lock, deadline != JR_NO_DEADLINE,
                                    jr_wait_of(self)->joined, blocker.holder, blocker.class_name}},
        deadline);
    jr_wait_of(self)->has_parked = true;
    if (blocker.synchronizer != NULL)
        jr_holders_watch(
            jni, self,
            (struct jr_watch){.lock = blocker.lock, .synchronizer = blocker.synchronizer});
}

static void end_park(JNIEnv *jni, jthread thread)
{
    struct jr_java_thread *self = jr_wait_known_thread(JR_SOURCE_parks);
    if (self == NULL || jr_wait_of(self)->kind != JR_EVENT_PARK)
        return;
    jr_holders_forget(jni, self);
    enum jr_wake_cause cause = jr_wait_is_overdue(self) ? JR_WAKE_TIMEOUT : JR_WAKE_OTHER;
    if (!(*jni)->ExceptionCheck(jni) && jr_vm_is_interrupted(jni, thread))
        cause = JR_WAKE_INTERRUPT;
    jr_wait_end(self, JR_EVENT_PARK, cause);
}

/* An absolute time is in milliseconds, on the wall clock. */
static uint64_t deadline_of(bool is_absolute, jlong time)
{
    if (!is_absolute)
        return time == 0 ? JR_NO_DEADLINE : jr_wait_deadline(time);
    const jlong millisecond = (jlong)JR_MILLISECOND;
    return jr_wait_deadline(JR_MIN(JR_MAX(time, 0), INT64_MAX / millisecond) * millisecond -
                            (jlong)jr_clock_ns(CLOCK_REALTIME));
}

static void JNICALL park(JNIEnv *jni, jobject unsafe, jboolean is_absolute, jlong time)
{
    struct jr_java_thread *self = jr_wait_thread(jni, JR_SOURCE_parks);
    /* A pinned virtual thread comes here within a park or sleep of its own. */
    if (self == NULL || jr_wait_of(self)->kind != 0) {
        jvm_park(jni, unsafe, is_absolute, time);
        return;
    }
    jthread thread = jr_vm_current_thread(jni);
    begin_park(jni, self, thread, deadline_of(is_absolute, time));
    jvm_park(jni, unsafe, is_absolute, time);
    end_park(jni, thread);
}

static void write_unpark(JNIEnv *jni, jthread target)
{
    struct jr_java_thread *self = jr_wait_thread(jni, JR_SOURCE_parks);
    if (self == NULL || target == NULL)
        return;
    const uint64_t java_id = jr_vm_thread_id(jni, target);
    if (!jr_unpark_matters(self, java_id))
        return;
    const struct jr_wait_stack stack = jr_stack_of_unparker(jni, self, java_id);
    jr_emit(self, &(struct jr_event){.kind = JR_EVENT_UNPARK,
                                     .unpark = {java_id, stack.frame, stack.is_inferred}});
}

static void JNICALL unpark(JNIEnv *jni, jobject unsafe, jthread target)
{
    write_unpark(jni, target);
    jvm_unpark(jni, unsafe, target);
}

/* A virtual thread sleeps by parking. */
static void begin_virtual_park(JNIEnv *jni, jthread thread, uint64_t deadline)
{
    struct jr_java_thread *self = jr_wait_thread(jni, JR_SOURCE_parks);
    if (self != NULL && jr_wait_of(self)->kind != JR_EVENT_SLEEP)
        begin_park(jni, self, thread, deadline);
}

JR_PROBE(void, parking, jthread thread)
{
    begin_virtual_park(jni, thread, JR_NO_DEADLINE);
}

JR_PROBE(void, parkingFor, jthread thread, jlong nanoseconds)
{
    begin_virtual_park(jni, thread, jr_wait_deadline(nanoseconds));
}

JR_PROBE(void, parked, jthread thread)
{
    end_park(jni, thread);
}

JR_PROBE(void, unparking, jthread target)
{
    write_unpark(jni, target);
}

JR_PROBE(void, joining, jthread target)
{
    struct jr_java_thread *self = jr_wait_thread(jni, JR_SOURCE_parks);
    if (self != NULL)
        jr_wait_of(self)->joined = jr_vm_thread_id(jni, target);
}

JR_PROBE(void, joined, jthread target)
{
    (void)jni;
    (void)target;
    struct jr_java_thread *self = jr_wait_known_thread(JR_SOURCE_parks);
    if (self != NULL)
        jr_wait_of(self)->joined = 0;
}

static void hook_virtual_parks(struct jr_recording *recording, const struct jr_class *class,
                               const struct jr_method_info *method, struct jr_method_plan *plan)
{
    (void)recording;
    (void)class;
    if (jr_wait_is_method(method, "park", "()V")) {
        jr_plan_add_hook(plan, (struct jr_hook){.entry = {"parking", 1, {JR_HOOK_THIS}},
                                                .exit = {"parked", 1, {JR_HOOK_THIS}}});
    } else if (jr_wait_is_method(method, "parkNanos", "(J)V")) {
        jr_plan_add_hook(plan, (struct jr_hook){.entry = {"parkingFor", 2, {JR_HOOK_THIS, 1}},
                                                .exit = {"parked", 1, {JR_HOOK_THIS}}});
    } else if (jr_wait_is_method(method, "joinNanos", "(J)Z")) {
        jr_plan_add_hook(plan, (struct jr_hook){.entry = {"joining", 1, {JR_HOOK_THIS}},
                                                .exit = {"joined", 1, {JR_HOOK_THIS}}});
    } else if (jr_wait_is_method(method, "unpark", "()V")) {
        jr_plan_add_hook(plan, (struct jr_hook){.entry = {"unparking", 1, {JR_HOOK_THIS}}});
    }
}

static bool wrap_unsafe(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    const char *unsafe = jr_vm.version == 8 ? "sun/misc/Unsafe" : "jdk/internal/misc/Unsafe";
    const bool wrapped =
        jr_native_wrap(jni, &(struct jr_native){unsafe, "park", "(ZJ)V", false,
                                                (void (*)(void))park, &jvm_park}) &&
        jr_native_wrap(jni, &(struct jr_native){unsafe, "unpark", "(Ljava/lang/Object;)V", false,
                                                (void (*)(void))unpark, &jvm_unpark});
    return wrapped || jr_source_fail(recording, JR_SOURCE_parks, JR_NATIVE_UNKNOWN);
}

const struct jr_source jr_source_parks = {
    .name = "parks and unparks",
    .group = JR_GROUP_LOCKS,
    .follows = JR_SOURCE_SET(synchronizers) | JR_SOURCE_SET(waits),
    .start = wrap_unsafe,
    .wants_class = jr_wait_is_virtual_class,
    .plan = hook_virtual_parks,
};
