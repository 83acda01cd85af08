/* Threads: their starts and ends, which every trace needs, and their renaming. */
#include "agent/probes/probe.h"
#include "agent/recording/thread.h"

static void JNICALL on_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)jvmti;
    /* An attaching thread can run probes in its own constructor, before it has a name. */
    const bool seen_before = jr_self.stream != NULL;
    const struct jr_java_thread *self = jr_thread_current(jni);
    if (self != NULL && seen_before)
        jr_thread_rename(self->recording, jni, thread);
}

static void JNICALL on_end(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)thread;
    struct jr_recording *recording = jr_recording_current();
    if (recording != NULL)
        recording->threads.sees_ends = true;
    if (jr_thread_current(jni) == NULL)
        return;
    jr_thread_unmount();
    /* The thread that calls System.exit comes here too, but is still in its calls. */
    jint frames = 0;
    if (jr_self.stream->track->depth > 0 &&
        ((*jvmti)->GetFrameCount(jvmti, NULL, &frames) != JVMTI_ERROR_NONE || frames > 0))
        return;
    jr_stream_unwind(jr_self.stream, 0);
    jr_thread_end(jni, jr_self.platform);
}

static void register_earlier_thread(struct jr_recording *recording, JNIEnv *jni, jthread thread)
{
    const uint64_t java_id = jr_vm_thread_id(jni, thread);
    if (jr_vm_vm_thread(jni, thread) != NULL && java_id != 0 &&
        java_id != recording->threads.own_java_id)
        (void)jr_thread_of(recording, jni, thread);
}

/*
 * A thread that came to its end just before the event was enabled may still be in GetAllThreads,
 * and would run for ever in the trace. By the safepoint of GetAllStackTraces it is marked as
 * exiting.
 */
static bool register_earlier_threads(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    recording->threads.sees_ends = true;
    jint count = 0;
    jvmtiStackInfo *stacks = NULL;
    bool listed = jr_thread_current(jni) != NULL && (*jni)->PushLocalFrame(jni, 1) == JNI_OK;
    if (listed) {
        listed = (*jvmti)->GetAllStackTraces(jvmti, 0, &stacks, &count) == JVMTI_ERROR_NONE;
        jr_vm_expect_references(jni, count);
        for (jint i = 0; i < count; i++)
            register_earlier_thread(recording, jni, stacks[i].thread);
        jr_vm_free(stacks);
        (void)(*jni)->PopLocalFrame(jni, NULL);
    }
    jr_threads_finish_listing(&recording->threads);
    return listed;
}

const struct jr_source jr_source_thread_life = {
    .name = "thread starts and ends",
    .stage = JR_STAGE_THREADS,
    /* A virtual thread may have an OS thread of its own, so its end is followed first. */
    .follows = JR_SOURCE_SET(virtual_threads),
    .callbacks = {JR_CALLBACK(JVMTI_EVENT_THREAD_START, on_start),
                  JR_CALLBACK(JVMTI_EVENT_THREAD_END, on_end)},
    .start = register_earlier_threads,
};

JR_PROBE(void, renamed, jthread thread)
{
    struct jr_recording *recording = jr_recording_current();
    if (recording != NULL)
        jr_thread_rename(recording, jni, thread);
}

static bool is_thread_class(struct jr_recording *recording, const struct jr_class *class)
{
    (void)recording;
    return strcmp(class->name, "java/lang/Thread") == 0;
}

static void hook_set_name(struct jr_recording *recording, const struct jr_class *class,
                          const struct jr_method_info *method, struct jr_method_plan *plan)
{
    (void)recording;
    (void)class;
    if (strcmp(method->name, "setName") == 0)
        jr_plan_add_hook(plan, (struct jr_hook){.exit = {"renamed", 1, {JR_HOOK_THIS}}});
}

const struct jr_source jr_source_thread_names = {
    .name = "thread renaming",
    .group = JR_GROUP_THREADS,
    .extent = JR_EXTENT_DETAIL,
    .wants_class = is_thread_class,
    .plan = hook_set_name,
};
