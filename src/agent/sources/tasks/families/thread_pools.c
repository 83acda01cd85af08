/* ThreadPoolExecutor, its scheduled subclass, and Tomcat's copy of it under any package's name. */
#include "agent/jvm/layouts.h"
#include "agent/sources/tasks/runs.h"

#define POOL JR_CONCURRENT "ThreadPoolExecutor"
#define SCHEDULED_POOL JR_CONCURRENT "ScheduledThreadPoolExecutor"
#define TOMCAT_POOL "/tomcat/util/threads/ThreadPoolExecutor"

/* (pool, worker) */
static void worker_started(JNIEnv *jni, const struct jr_hook_values *values)
{
    static struct jr_layout worker = {.fields = {{"firstTask", "L"}}};
    jr_worker_idle(jni, values);
    jr_task_taken(jni, &(struct jr_hook_values){
                           .objects = {values->objects[0],
                                       jr_layout_follow(jni, &worker, values->objects[1])}});
}

/* (pool, task), which the pool has just rejected. The caller hands it to itself. */
static void caller_runs(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_task_context context;
    struct jr_task task;
    if (!jr_task_context_of(jni, &context) || !jr_task_of(&context, values->objects[1], &task))
        return;
    const struct jr_executor *pool = jr_executor_of(&context, values->objects[0]);
    if (pool == NULL || (task.class->traits & JR_TASK_IS_HIDDEN) != 0)
        return;
    const struct jr_pending_task pending = jr_task_hand_over_briefly(&context, pool, task);
    jr_run_start_at(&context, context.own->levels->depth, &pending, false);
}

/* (pool, task). A worker that was waiting in the old getTask shows its next task only here. */
static void before_execute(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_task_context context;
    if (jr_task_context_of(jni, &context) && !jr_level_has_run(&context, 0))
        jr_task_taken(jni, values);
}

/* clang-format off */
#define WORKER_SITES(pool, how_needed) \
    {pool, "remove(" JR_RUNNABLE ")", .entry = JR_CALL(jr_task_removed, JR_THIS, 1), \
     .need = (how_needed)}, \
    {pool, "runWorker(L", .entry = JR_CALL(worker_started, JR_THIS, 1), .need = (how_needed)}, \
    {pool, "getTask()" JR_RUNNABLE, .entry = {jr_worker_idle}, \
     .exit = JR_CALL(jr_task_taken, JR_THIS, JR_RESULT), .need = (how_needed)}, \
    {pool, "processWorkerExit(", .entry = {jr_worker_idle}, .need = (how_needed)}, \
    {"+" pool, "beforeExecute(Ljava/lang/Thread;" JR_RUNNABLE ")", \
     .entry = JR_CALL(before_execute, JR_THIS, 2), .need = JR_SITE_AFTER_ATTACH}
/* clang-format on */

static const struct jr_hook_site sites[] = {
    {POOL, "execute(" JR_RUNNABLE ")", .entry = JR_CALL(jr_task_submitted, JR_THIS, 1)},
    {POOL, "reject(" JR_RUNNABLE ")", .entry = JR_CALL(jr_task_rejected, JR_THIS, 1)},
    WORKER_SITES(POOL, JR_SITE_REQUIRED),
    {POOL "$CallerRunsPolicy", "rejectedExecution(", .entry = {jr_level_entered},
     .exit = {jr_level_left}},
    {POOL "$CallerRunsPolicy", "rejectedExecution(", .callee = "run()",
     .entry = JR_CALL(caller_runs, 2, 1)},
    {SCHEDULED_POOL, "delayedExecute(L", .entry = JR_CALL(jr_task_scheduled, JR_THIS, 1)},
    {SCHEDULED_POOL, "reExecutePeriodic(L", .entry = JR_CALL(jr_task_repeated, JR_THIS, 1)},
    {SCHEDULED_POOL "$ScheduledFutureTask", "cancel(Z)", .fields = {"this$0"},
     .exit = JR_CALL(jr_task_cancelled, JR_THIS, JR_FIELD(0))},
    {JR_CONCURRENT "FutureTask", "cancel(Z)", .exit = JR_CALL(jr_task_cancelled, JR_THIS)},
};

static bool has_outcome(jint state)
{
    return state != 0;
}

static const struct jr_task_rule rules[] = {
    {JR_CONCURRENT, .inner = JR_ANY_TASK_FIELD},
    {JR_CONCURRENT "FutureTask;", .state = "state", .is_done = has_outcome},
    {SCHEDULED_POOL "$ScheduledFutureTask;", .due = "time", .delay_until = jr_delay_until_nano_time,
     .serial = "sequenceNumber"},
    {0},
};

const struct jr_task_family jr_family_thread_pools = {
    .hooks = JR_HOOK_TABLE("tasks of ThreadPoolExecutor", sites),
    .rules = rules,
    .idle_frames = (const struct jr_idle_frame[]){{POOL, "getTask", .also_runs_tasks = false}, {0}},
};

/*
 * Tomcat forces a rejected task into its queue, and throws only if that fails. Its older pools
 * extend the JDK's, and so lack most of these methods.
 */
static const struct jr_hook_site tomcat_sites[] = {
    {TOMCAT_POOL, "executeInternal(" JR_RUNNABLE ")",
     .entry = JR_CALL(jr_task_submitted, JR_THIS, 1), .need = JR_SITE_OPTIONAL},
    {TOMCAT_POOL, "execute(" JR_RUNNABLE ")", .exit = JR_CALL(NULL, JR_THIS, 1),
     .thrown = jr_task_rejected},
    WORKER_SITES(TOMCAT_POOL, JR_SITE_OPTIONAL),
};

const struct jr_task_family jr_family_tomcat = {
    .hooks = JR_HOOK_TABLE("tasks of Tomcat", tomcat_sites),
    .idle_frames =
        (const struct jr_idle_frame[]){{TOMCAT_POOL, "getTask", .also_runs_tasks = false}, {0}},
    .packages = {"/tomcat/util/threads/"},
};
