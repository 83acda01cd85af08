#include "agent/jvm/roles.h"

#include "agent/jvm/layouts.h"
#include "base/array.h"
#include "base/strings.h"

#include <string.h>

#define POOL_WORKER "java/util/concurrent/ThreadPoolExecutor$Worker"

/* How the class of a thread, of its task, or of its pool's factory starts. Only the JDK can use
 * these packages. */
static const struct {
    const char *prefix;
    enum jr_thread_role role;
} makers[] = {
    {"java/lang/ref/Finalizer$FinalizerThread", JR_THREAD_ROLE_SERVICE},
    {"java/lang/ref/Reference$ReferenceHandler", JR_THREAD_ROLE_SERVICE},
    {"jdk/internal/ref/CleanerImpl", JR_THREAD_ROLE_SERVICE},
    {"java/lang/ProcessHandleImpl$", JR_THREAD_ROLE_SERVICE},
    {"java/lang/UNIXProcess$", JR_THREAD_ROLE_SERVICE},
    {"java/lang/VirtualThread$", JR_THREAD_ROLE_SERVICE},
    {"sun/nio/ch/Poller$", JR_THREAD_ROLE_SERVICE},
    {"java/util/concurrent/DelayScheduler", JR_THREAD_ROLE_SERVICE},
    {"java/util/concurrent/CompletableFuture$Delayer$", JR_THREAD_ROLE_TIMER},
    {"java/util/TimerThread", JR_THREAD_ROLE_TIMER},
};

/* From JDK 19 on, a platform thread keeps its task and group in a holder. */
static jfieldID holder_field, task_field, group_field, parent_field, handler_field;

void jr_roles_start(JNIEnv *jni)
{
    const bool has_holder = jr_vm.version >= JR_FIRST_JDK_WITH_CARRIERS;
    const char *owner = has_holder ? "java/lang/Thread$FieldHolder" : "java/lang/Thread";
    holder_field = has_holder ? jr_vm_find_field(jni, "java/lang/Thread", "holder",
                                                 "Ljava/lang/Thread$FieldHolder;")
                              : NULL;
    group_field = jr_vm_find_field(jni, owner, "group", "Ljava/lang/ThreadGroup;");
    parent_field =
        jr_vm_find_field(jni, "java/lang/ThreadGroup", "parent", "Ljava/lang/ThreadGroup;");
    handler_field = jr_vm_find_field(jni, "java/lang/Thread", "uncaughtExceptionHandler",
                                     "Ljava/lang/Thread$UncaughtExceptionHandler;");
    if ((holder_field != NULL) == has_holder && group_field != NULL && parent_field != NULL &&
        handler_field != NULL)
        task_field =
            jr_vm_find_field(jni, owner, has_holder ? "task" : "target", "Ljava/lang/Runnable;");
}

/* Deletes the local reference to an object, and returns one to what its field holds. */
static jobject move_to(JNIEnv *jni, jobject object, jfieldID field)
{
    jobject value = object != NULL ? (*jni)->GetObjectField(jni, object, field) : NULL;
    (*jni)->DeleteLocalRef(jni, object);
    return value;
}

static jobject part_of(JNIEnv *jni, jthread thread, jfieldID field)
{
    return holder_field != NULL
               ? move_to(jni, (*jni)->GetObjectField(jni, thread, holder_field), field)
               : (*jni)->GetObjectField(jni, thread, field);
}

static enum jr_thread_role role_of_code(JNIEnv *jni, jobject object);

static enum jr_thread_role role_of_worker(JNIEnv *jni, jobject worker)
{
    static struct jr_layout pool_of_worker = {.fields = {{"this$0", "L"}}};
    static struct jr_layout factory_of_pool = {.fields = {{"threadFactory", "L"}}};
    jobject pool = jr_layout_follow(jni, &pool_of_worker, worker);
    jobject factory = jr_layout_follow(jni, &factory_of_pool, pool);
    const enum jr_thread_role role = role_of_code(jni, factory);
    (*jni)->DeleteLocalRef(jni, factory);
    (*jni)->DeleteLocalRef(jni, pool);
    return role;
}

/* It is unstated for null, and for a plain Thread. */
static enum jr_thread_role role_of_code(JNIEnv *jni, jobject object)
{
    jclass class = object != NULL ? (*jni)->GetObjectClass(jni, object) : NULL;
    char *name = class != NULL ? jr_vm_class_name(class) : NULL;
    (*jni)->DeleteLocalRef(jni, class);
    enum jr_thread_role role = JR_THREAD_ROLE_UNSTATED;
    if (name != NULL && strcmp(name, "java/lang/Thread") != 0)
        role =
            strcmp(name, POOL_WORKER) == 0 ? role_of_worker(jni, object) : JR_THREAD_ROLE_PROGRAM;
    for (size_t i = 0; name != NULL && i < JR_COUNT(makers); i++)
        if (jr_has_prefix(name, makers[i].prefix))
            role = makers[i].role;
    jr_vm_free(name);
    return role;
}

static bool is_in_system_group(JNIEnv *jni, jthread thread)
{
    jobject group = part_of(jni, thread, group_field);
    const bool has_group = group != NULL;
    jobject parent = move_to(jni, group, parent_field);
    (*jni)->DeleteLocalRef(jni, parent);
    return has_group && parent == NULL;
}

/* A virtual thread's task lies deep in wrappers. The JDK's pollers are known by their handler. */
enum jr_thread_role jr_role_of(JNIEnv *jni, jthread thread, bool is_virtual)
{
    if (task_field == NULL)
        return JR_THREAD_ROLE_UNSTATED;
    jobject code = is_virtual ? (*jni)->GetObjectField(jni, thread, handler_field)
                              : part_of(jni, thread, task_field);
    const enum jr_thread_role role = role_of_code(jni, code != NULL || is_virtual ? code : thread);
    (*jni)->DeleteLocalRef(jni, code);
    if (role != JR_THREAD_ROLE_UNSTATED)
        return role;
    if (is_virtual)
        return JR_THREAD_ROLE_PROGRAM;
    /* The JVM's own threads, such as the one for signals, run no Java task. */
    return is_in_system_group(jni, thread) ? JR_THREAD_ROLE_SERVICE : JR_THREAD_ROLE_UNSTATED;
}
