/* After an attach, finds the workers that were waiting for work already, by their stacks. */
#include "agent/jvm/members.h"
#include "agent/recording/thread.h"
#include "agent/sources/tasks/family.h"

enum {
    /* An idle worker is never deeper in its queue's code. */
    MOST_FRAMES = 16
};

static bool only_waits(const char *class_name)
{
    return strcmp(class_name, "java/lang/Object") == 0 ||
           strcmp(class_name, JR_CONCURRENT "locks/LockSupport") == 0 ||
           jr_class_name_fits("/misc/Unsafe", class_name);
}

static bool is_idle_frame(const struct jr_method_names *names, bool waits_itself)
{
    for (size_t i = 0; jr_task_families[i] != NULL; i++)
        for (const struct jr_idle_frame *rule = jr_task_families[i]->idle_frames;
             rule != NULL && rule->class_name != NULL; rule++)
            if (strcmp(rule->method, names->name) == 0 &&
                jr_class_name_fits(rule->class_name, names->class_name) &&
                (waits_itself || !rule->also_runs_tasks))
                return true;
    return false;
}

static bool is_idle(JNIEnv *jni, const jvmtiStackInfo *stack)
{
    bool found = false;
    bool waits_itself = true;
    for (jint i = 0; i < stack->frame_count && !found; i++) {
        struct jr_method_names names;
        const bool is_read = jr_method_names_read(&names, jni, stack->frame_buffer[i].method);
        found = is_read && is_idle_frame(&names, waits_itself);
        waits_itself = waits_itself && is_read && only_waits(names.class_name);
        jr_method_names_free(&names);
    }
    return found;
}

/* It follows the transformer, so that no worker leaves its wait unseen. */
static bool find_idle_workers(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    jint count = 0;
    jvmtiStackInfo *stacks = NULL;
    struct jr_java_thread *self = recording->attached ? jr_thread_current(jni) : NULL;
    if (self == NULL || (*jni)->PushLocalFrame(jni, 1) != JNI_OK)
        return true;
    (void)(*jvmti)->GetAllStackTraces(jvmti, MOST_FRAMES, &stacks, &count);
    jr_vm_expect_references(jni, count);
    for (jint i = 0; i < count; i++) {
        const uint64_t java_id = jr_vm_thread_id(jni, stacks[i].thread);
        if (java_id != 0 && is_idle(jni, &stacks[i]))
            jr_emit(self, &(struct jr_event){.kind = JR_EVENT_WORKER, .worker = {java_id}});
    }
    jr_vm_free(stacks);
    (void)(*jni)->PopLocalFrame(jni, NULL);
    return true;
}

const struct jr_source jr_source_idle_workers = {
    .group = JR_GROUP_TASKS,
    .stage = JR_STAGE_AFTER_PROBES,
    .follows = JR_SOURCE_SET(tasks),
    .start = find_idle_workers,
};
