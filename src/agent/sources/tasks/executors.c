/*
 * Where the hooks of hand_overs.c and runs.c go. A worker's loop may be older than the recording,
 * and keeps its old code, so what matters is hooked in the methods that the loop calls.
 */
#include "agent/jvm/loaded.h"
#include "agent/jvm/members.h"
#include "agent/recording/thread.h"
#include "base/hash.h"
#include "base/strings.h"

#define CONCURRENT "java/util/concurrent/"
#define RUNNABLE "(Ljava/lang/Runnable;"
#define FORK_JOIN_TASK "(L" CONCURRENT "ForkJoinTask;"
#define SCHEDULED_TASK "(L" CONCURRENT "RunnableScheduledFuture;)"
#define THIS JR_HOOK_THIS

enum {
    /* From then on, a ForkJoinPool's own hand-overs go through WorkQueue.push too. */
    FIRST_JDK_WITH_ONE_PUSH = 19,
    /* An idle worker is never deeper in its queue's code. */
    IDLE_FRAMES = 16,
};

/* The JDK's ThreadPoolExecutor, and Tomcat's copy of it under any package's name. */
#define ANY_POOL NULL
#define TOMCAT_POOL "/tomcat/util/threads/ThreadPoolExecutor"

static const struct site {
    const char *class_name, *method;
    const char *descriptor; /* its start */
    struct jr_hook hook;
} sites[] = {
    {CONCURRENT "ThreadPoolExecutor",
     "execute",
     RUNNABLE ")",
     {.entry = {"taskSubmitted", 2, {THIS, 1}}}},
    {CONCURRENT "ThreadPoolExecutor",
     "reject",
     RUNNABLE ")",
     {.entry = {"taskRejected", 2, {THIS, 1}}}},
    /* Tomcat forces a rejected task into its queue, and throws only if that fails. */
    {TOMCAT_POOL, "executeInternal", RUNNABLE ")", {.entry = {"taskSubmitted", 2, {THIS, 1}}}},
    {TOMCAT_POOL,
     "execute",
     RUNNABLE ")",
     {.exit = {"submissionEnded"}, .thrown = "submissionFailed"}},
    {ANY_POOL, "remove", RUNNABLE ")", {.entry = {"taskRemoved", 2, {THIS, 1}}}},
    {ANY_POOL, "runWorker", "(L", {.entry = {"workerStarted", 2, {THIS, 1}}}},
    {ANY_POOL,
     "getTask",
     "()Ljava/lang/Runnable;",
     {.entry = {"workerIdle"}, .exit = {"taskTaken", 2, {THIS, JR_HOOK_RESULT}}}},
    {ANY_POOL, "processWorkerExit", "(", {.entry = {"workerIdle"}}},
    {CONCURRENT "ThreadPoolExecutor$CallerRunsPolicy",
     "rejectedExecution",
     RUNNABLE "L",
     {.entry = {"callerRuns", 1, {2}}, .exit = {"nestedTaskEnded"}}},
    {CONCURRENT "ScheduledThreadPoolExecutor",
     "delayedExecute",
     SCHEDULED_TASK,
     {.entry = {"taskScheduled", 2, {THIS, 1}}}},
    {CONCURRENT "ScheduledThreadPoolExecutor",
     "reExecutePeriodic",
     SCHEDULED_TASK,
     {.entry = {"taskRepeated", 2, {THIS, 1}}}},
    {CONCURRENT "ForkJoinPool",
     "externalPush",
     FORK_JOIN_TASK ")",
     {.entry = {"taskSubmitted", 2, {THIS, 1}}}},
    {CONCURRENT "ForkJoinPool", "runWorker", "(", {.entry = {"workerIdle"}}},
    {CONCURRENT "ForkJoinPool", "awaitWork", "(", {.entry = {"workerIdle"}}},
    {CONCURRENT "ForkJoinPool$WorkQueue",
     "push",
     FORK_JOIN_TASK ")",
     {.entry = {"taskForked", 1, {1}}}},
    {CONCURRENT "ForkJoinPool$WorkQueue",
     "push",
     FORK_JOIN_TASK "L" CONCURRENT "ForkJoinPool;",
     {.entry = {"taskSubmitted", 2, {2, 1}}}},
    {CONCURRENT "ForkJoinTask",
     "doExec",
     "()",
     {.entry = {"forkedTaskStarted", 1, {THIS}}, .exit = {"nestedTaskEnded"}}},
    {CONCURRENT "ThreadPerTaskExecutor",
     "newThread",
     RUNNABLE ")",
     {.entry = {"taskThreadWanted", 1, {1}}}},
    {CONCURRENT "ThreadPerTaskExecutor",
     "start",
     "(Ljava/lang/Thread;)",
     {.entry = {"taskThreadStarting", 1, {1}}}},
};

struct executors {
    /* Hashes of the names of the pools' classes that were loaded before an attach. */
    struct jr_map earlier_pools;
};

static bool is_tomcat_pool(const char *name)
{
    const char *found = strstr(name, TOMCAT_POOL);
    return found != NULL && found[strlen(TOMCAT_POOL)] == '\0';
}

static bool is_pool(const char *name)
{
    return strcmp(name, CONCURRENT "ThreadPoolExecutor") == 0 || is_tomcat_pool(name);
}

static bool is_in_class(const struct site *site, const char *name)
{
    if (site->class_name == ANY_POOL)
        return is_pool(name);
    return *site->class_name == '/' ? is_tomcat_pool(name) : strcmp(name, site->class_name) == 0;
}

static bool is_earlier_pool(const struct jr_recording *recording, const char *name)
{
    const struct executors *self = jr_source_state(recording, JR_SOURCE_executors);
    return self->earlier_pools.count > 0 &&
           jr_map_get(&self->earlier_pools, jr_hash_text(name, 0)) != 0;
}

static bool has_hooks(struct jr_recording *recording, const struct jr_class *class)
{
    if (!jr_recording_has(recording, JR_SOURCE_tasks))
        return false;
    for (size_t i = 0; jr_has_prefix(class->name, CONCURRENT) && i < JR_COUNT(sites); i++)
        if (is_in_class(&sites[i], class->name))
            return true;
    return is_tomcat_pool(class->name) || is_earlier_pool(recording, class->name);
}

static void plan_hooks(struct jr_recording *recording, const struct jr_class *class,
                       const struct jr_method_info *method, struct jr_method_plan *plan)
{
    if ((method->access & JR_ACC_STATIC) != 0 ||
        (jr_vm.version >= FIRST_JDK_WITH_ONE_PUSH && strcmp(method->name, "externalPush") == 0))
        return;
    for (size_t i = 0; i < JR_COUNT(sites); i++)
        if (strcmp(method->name, sites[i].method) == 0 && is_in_class(&sites[i], class->name) &&
            jr_has_prefix(method->descriptor, sites[i].descriptor))
            jr_plan_add_hook(plan, sites[i].hook);
    /* A worker that was waiting in the old getTask shows its next task only here. */
    if (is_earlier_pool(recording, class->name) && strcmp(method->name, "beforeExecute") == 0 &&
        strcmp(method->descriptor, "(Ljava/lang/Thread;Ljava/lang/Runnable;)V") == 0)
        jr_plan_add_hook(plan, (struct jr_hook){.entry = {"taskTaken", 2, {THIS, 2}}});
}

static bool extends_pool(JNIEnv *jni, jclass class)
{
    bool found = false;
    for (class = (*jni)->NewLocalRef(jni, class); class != NULL;
         class = jr_vm_move_to_superclass(jni, class)) {
        char *name = jr_vm_class_name(class);
        found |= name != NULL && is_pool(name);
        jr_vm_free(name);
    }
    return found;
}

static void note_if_pool(void *executors, JNIEnv *jni, jclass class)
{
    char *name = extends_pool(jni, class) ? jr_vm_class_name(class) : NULL;
    if (name != NULL)
        (void)jr_map_set(&((struct executors *)executors)->earlier_pools, jr_hash_text(name, 0), 1);
    jr_vm_free(name);
}

static bool find_earlier_pools(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    return !recording->attached ||
           jr_visit_classes(jni, note_if_pool, jr_source_state(recording, JR_SOURCE_executors));
}

static void forget_pools(void *state, JNIEnv *jni)
{
    (void)jni;
    jr_map_free(&((struct executors *)state)->earlier_pools);
}

const struct jr_source jr_source_executors = {
    .name = "tasks",
    .group = JR_GROUP_TASKS,
    .follows = JR_SOURCE_SET(tasks) | JR_SOURCE_SET(methods) | JR_SOURCE_SET(objects),
    .state_size = sizeof(struct executors),
    .start = find_earlier_pools,
    .close = forget_pools,
    .wants_class = has_hooks,
    .plan = plan_hooks,
};

static bool waits_for_work(JNIEnv *jni, jmethodID method)
{
    struct jr_method_names names;
    const bool waits = jr_method_names_read(&names, jni, method) &&
                       (strcmp(names.class_name, CONCURRENT "ForkJoinPool") == 0
                            ? strcmp(names.name, "awaitWork") == 0
                            : is_pool(names.class_name) && strcmp(names.name, "getTask") == 0);
    jr_method_names_free(&names);
    return waits;
}

/* It follows the transformer, so that no worker leaves its wait unseen. */
static bool find_idle_workers(struct jr_recording *recording, jvmtiEnv *jvmti, JNIEnv *jni)
{
    jint count = 0;
    jvmtiStackInfo *stacks = NULL;
    struct jr_java_thread *self = recording->attached ? jr_thread_current(jni) : NULL;
    if (self == NULL || (*jni)->PushLocalFrame(jni, 1) != JNI_OK)
        return true;
    (void)(*jvmti)->GetAllStackTraces(jvmti, IDLE_FRAMES, &stacks, &count);
    jr_vm_expect_references(jni, count);
    for (jint i = 0; i < count; i++) {
        jint frame = 0;
        while (frame < stacks[i].frame_count &&
               !waits_for_work(jni, stacks[i].frame_buffer[frame].method))
            frame++;
        const uint64_t java_id = jr_vm_thread_id(jni, stacks[i].thread);
        if (frame < stacks[i].frame_count && java_id != 0)
            jr_emit(self, &(struct jr_event){.kind = JR_EVENT_WORKER, .worker = {java_id}});
    }
    jr_vm_free(stacks);
    (void)(*jni)->PopLocalFrame(jni, NULL);
    return true;
}

const struct jr_source jr_source_idle_workers = {
    .group = JR_GROUP_TASKS,
    .stage = JR_STAGE_AFTER_PROBES,
    .follows = JR_SOURCE_SET(tasks) | JR_SOURCE_SET(executors),
    .start = find_idle_workers,
};
