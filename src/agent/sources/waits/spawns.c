/* Thread.start. */
#include "agent/probes/natives.h"
#include "agent/probes/probe.h"
#include "agent/sources/waits/wait.h"

static void(JNICALL *jvm_start)(JNIEnv *jni, jthread child);

static void write_spawn(JNIEnv *jni, jthread child)
{
    struct jr_java_thread *self = jr_wait_thread(jni, JR_SOURCE_spawns);
    if (self != NULL)
        jr_emit(self,
                &(struct jr_event){.kind = JR_EVENT_SPAWN, .spawn = {jr_vm_thread_id(jni, child)}});
}

static void JNICALL start(JNIEnv *jni, jthread child)
{
    write_spawn(jni, child);
    jvm_start(jni, child);
}

JR_PROBE(void, starting, jthread child)
{
    write_spawn(jni, child);
}

static void hook_virtual_start(struct jr_recording *recording, const struct jr_class *class,
                               const struct jr_method_info *method, struct jr_method_plan *plan)
{
    (void)recording;
    (void)class;
    if (jr_wait_is_method(method, "start", "(Ljdk/internal/vm/ThreadContainer;)V"))
        jr_plan_add_hook(plan, (struct jr_hook){.entry = {"starting", 1, {JR_HOOK_THIS}}});
}

static bool wrap_start(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    const bool wrapped =
        jr_native_wrap(jni, &(struct jr_native){"java/lang/Thread", "start0", "()V", false,
                                                (void (*)(void))start, &jvm_start});
    return wrapped || jr_source_fail(recording, JR_SOURCE_spawns, JR_NATIVE_UNKNOWN);
}

const struct jr_source jr_source_spawns = {
    .name = "who starts each thread",
    .group = JR_GROUP_THREADS,
    .extent = JR_EXTENT_DETAIL,
    .follows = JR_SOURCE_SET(waits),
    .start = wrap_start,
    .wants_class = jr_wait_is_virtual_class,
    .plan = hook_virtual_start,
};
