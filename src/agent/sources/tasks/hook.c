#include "agent/sources/tasks/hook.h"

#include "agent/jvm/members.h"
#include "agent/recording/intern.h"

#include <string.h>

struct jr_executor *jr_executor_of(const struct jr_task_hook *hook, jobject object)
{
    struct jr_executor *known = jr_identity_find(&hook->access, object, JR_NOTE_EXECUTOR);
    if (known != NULL)
        return known;
    struct jr_executor fresh = {
        .name = jr_intern_class_of(hook->thread->recording, hook->access.jni, object)};
    (void)jr_identity_hold(&hook->access, object, JR_NOTE_EXECUTOR, &fresh, sizeof fresh);
    known = jr_identity_find(&hook->access, object, JR_NOTE_EXECUTOR);
    jr_identity_keep_name(known, &hook->thread->recording->names, fresh.name);
    return known;
}

struct jr_executor *jr_executor_of_worker(const struct jr_task_hook *hook, jobject object)
{
    struct jr_executor *executor = jr_executor_of(hook, object);
    if (executor != NULL && !executor->is_named) {
        JNIEnv *jni = hook->access.jni;
        executor->name = jr_executor_name(hook->thread->recording, jni, jr_vm_current_thread(jni));
        jr_identity_keep_name(executor, &hook->thread->recording->names, executor->name);
        executor->is_named = true;
    }
    return executor;
}

jobject jr_task_read_field(JNIEnv *jni, jobject object, const char *owner, const char *name)
{
    jfieldID field = NULL;
    for (jclass class = (*jni)->GetObjectClass(jni, object); class != NULL;
         class = jr_vm_move_to_superclass(jni, class)) {
        char *class_name = jr_vm_class_name(class);
        if (class_name != NULL && strstr(class_name, owner) != NULL)
            field = jr_declared_field(class, name);
        jr_vm_free(class_name);
    }
    return field != NULL ? (*jni)->GetObjectField(jni, object, field) : NULL;
}

void jr_task_seek_own_pool(const struct jr_task_hook *hook)
{
    if (hook->own->has_sought_pool || hook->thread->kind != JR_THREAD_PLATFORM)
        return;
    hook->own->has_sought_pool = true;
    JNIEnv *jni = hook->access.jni;
    jthread thread = jr_vm_current_platform_thread(jni);
    jobject pool =
        thread != NULL
            ? jr_task_read_field(jni, thread, "java/util/concurrent/ForkJoinWorkerThread", "pool")
            : NULL;
    const struct jr_executor *executor = pool != NULL ? jr_executor_of_worker(hook, pool) : NULL;
    if (executor != NULL) {
        hook->own->pool = executor->id;
        hook->own->pool_name = executor->name;
        hook->own->is_carrier = executor->is_internal;
    }
}
