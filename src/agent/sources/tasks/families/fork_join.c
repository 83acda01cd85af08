/* ForkJoinPool, and with it parallel streams and the timers that it has from JDK 25 on. */
#include "agent/jvm/layouts.h"
#include "agent/sources/tasks/runs.h"
#include "agent/sources/tasks/sums.h"

#define POOL JR_CONCURRENT "ForkJoinPool"
#define TASK JR_CONCURRENT "ForkJoinTask"
#define SCHEDULER JR_CONCURRENT "DelayScheduler"

enum {
    FIRST_JDK_WITH_POOL_SUBMIT = 19,
    FIRST_JDK_WITH_TIMERS = 25,
};

/* NULL unless the thread is a ForkJoinWorkerThread. Its pool lives as long as it does. */
static struct jr_executor *own_pool(const struct jr_task_context *context)
{
    static struct jr_layout worker = {.fields = {{"pool", "L" POOL ";"}},
                                      .supertype = JR_CONCURRENT "ForkJoinWorkerThread"};
    struct jr_thread_tasks *own = context->own;
    if (!own->has_sought_pool && context->thread->kind == JR_THREAD_PLATFORM)
        own->pool = jr_executor_of(
            context, jr_layout_follow(context->jni, &worker, jr_vm_current_thread(context->jni)));
    own->has_sought_pool = true;
    return own->pool;
}

/* (task, the word of its class) */
static void forked(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_task_context context;
    struct jr_task task;
    if (!jr_task_context_of(jni, &context) || !jr_task_of(&context, values->objects[0], &task))
        return;
    struct jr_executor *pool = own_pool(&context);
    if (pool == NULL && context.own->common_pool == NULL)
        context.own->common_pool =
            jr_executor_of(&context, jr_vm_read_static(jni, POOL, "common", "L" POOL ";"));
    pool = pool != NULL ? pool : context.own->common_pool;
    if (pool != NULL && !jr_sums_add_fork(&context, task.class, pool->id, (uint32_t)values->number))
        jr_task_hand_over(&context, pool, task, JR_TASK_FORKED);
}

/* A worker's summed tasks are one run at level 0, which lasts until it is idle or has another. */
static void start_unseen(const struct jr_task_context *context, const struct jr_executor *pool,
                         struct jr_task task)
{
    struct jr_pending_task pending;
    if (!task.class->was_summed) {
        jr_run_end(context, 0);
        if (jr_task_describe_unseen(context, pool, task, &pending))
            jr_run_start(context, &pending);
    } else if (!jr_level_has_run(context, 0) || context->own->summed_class != task.class->self.id) {
        (void)jr_task_describe_unseen(context, pool, task, &pending);
        pending.kind = JR_TASK_SUMMED;
        context->own->summed_class = task.class->self.id;
        jr_run_start_at(context, 0, &pending, true);
    }
}

/* (task). One that was invoked, and not forked, was never handed over. */
static void starting(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_task_context context;
    struct jr_task task;
    if (!jr_task_context_of(jni, &context))
        return;
    jr_level_enter(&context);
    const struct jr_executor *pool = own_pool(&context);
    if ((pool != NULL && pool->is_virtual) || !jr_task_of(&context, values->objects[0], &task))
        return;
    const uint64_t depth = context.own->levels->depth;
    const bool is_outermost = pool != NULL && context.own->is_worker && depth == 1;
    struct jr_pending_task pending;
    if (jr_task_is_done(jni, task)) {
        jr_task_drop(&context, NULL, task, JR_TASK_CANCELLED);
    } else if (jr_task_take_pending(&context, NULL, task, &pending)) {
        if (is_outermost)
            jr_run_end(&context, 0);
        const bool is_own = pool != NULL && pool->id == pending.executor && context.own->is_worker;
        jr_run_start_at(&context, depth, &pending, is_own);
        if (is_own)
            jr_sums_note_run(&context, task.class, pool->id,
                             pending.thread != context.thread->track.id);
    } else if (is_outermost) {
        start_unseen(&context, pool, task);
    }
}

/* (task, whether it was taken back). Its owner now does that work itself, at no known time. */
static void unforked(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_task_context context;
    struct jr_task task;
    struct jr_pending_task pending;
    if (values->number == 0 || !jr_task_context_of(jni, &context) ||
        !jr_task_of(&context, values->objects[0], &task) ||
        !jr_task_take_pending(&context, NULL, task, &pending))
        return;
    const uint64_t depth = context.own->levels->depth + 1;
    jr_run_start_at(&context, depth, &pending, false);
    jr_run_end(&context, depth);
    const struct jr_executor *pool = own_pool(&context);
    if (pool != NULL)
        jr_sums_note_run(&context, task.class, pool->id, false);
}

/* (task). Nothing tells whether a summed fork has started, so its count is put in doubt. */
static void cancelling(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_task_context context;
    struct jr_task task;
    struct jr_pending_task pending;
    if (!jr_task_context_of(jni, &context) || !jr_task_of(&context, values->objects[0], &task) ||
        !task.class->was_summed || jr_task_is_done(jni, task))
        return;
    /* A fork does not know its pool, but a worker cancels those of its own. */
    const uint32_t pool_name =
        own_pool(&context) != NULL ? context.own->worker_name : task.class->summed_pool_name;
    if (jr_task_take_pending(&context, NULL, task, &pending))
        jr_task_put_drop(&pending, JR_TASK_CANCELLED);
    else
        jr_task_put(
            &(struct jr_event){.kind = JR_EVENT_TASK_SUM,
                               .task_sum = {pool_name, task.class->self.name, .cancels = 1}});
}

/* (whether it found a task). These JDKs wait in runWorker itself. */
static void scanned(JNIEnv *jni, const struct jr_hook_values *values)
{
    if (values->number == 0)
        jr_worker_idle(jni, values);
}

/* clang-format off */
#define SUBMISSION(task) \
    .entry = JR_CALL(jr_task_submitted, JR_THIS, task), .exit = JR_CALL(NULL, JR_THIS, task), \
    .thrown = jr_task_rejected
/* On JDK 8, forks from outside the pool go through externalPush too. */
#define OLD_SUBMISSION(method) \
    {POOL, method "(", .callee = "externalPush(", \
     .entry = JR_CALL(jr_task_submitted, JR_THIS, JR_OPERAND(1)), .last_jdk = 8}
/* clang-format on */

static const struct jr_hook_site sites[] = {
    OLD_SUBMISSION("execute"),
    OLD_SUBMISSION("invoke"),
    OLD_SUBMISSION("invokeAll"),
    OLD_SUBMISSION("submit"),
    {POOL, "externalPush(", .exit = JR_CALL(NULL, JR_THIS, 1), .thrown = jr_task_rejected,
     .last_jdk = 8},
    {POOL, "externalSubmit(L" TASK ";)", SUBMISSION(1), .first_jdk = 9},
    {POOL, "poolSubmit(ZL" TASK ";", SUBMISSION(2), .need = JR_SITE_ALTERNATIVE,
     .first_jdk = FIRST_JDK_WITH_POOL_SUBMIT},
    {POOL, "poolSubmit(L" TASK ";", SUBMISSION(1), .need = JR_SITE_ALTERNATIVE,
     .first_jdk = FIRST_JDK_WITH_POOL_SUBMIT},
    {POOL, "scheduleDelayedTask(L", .entry = JR_CALL(jr_task_scheduled, JR_THIS, 1),
     .exit = JR_CALL(NULL, JR_THIS, 1), .thrown = jr_task_rejected,
     .first_jdk = FIRST_JDK_WITH_TIMERS},
    {POOL, "runWorker(", .entry = {jr_worker_idle}},
    {POOL, "awaitWork(", .entry = {jr_worker_idle}, .need = JR_SITE_OPTIONAL},
    {POOL, "scan(L" POOL "$WorkQueue;I)Z", .exit = JR_CALL(scanned, JR_RESULT),
     .need = JR_SITE_OPTIONAL},
    {POOL "$WorkQueue", "runTask(", .entry = {jr_worker_seen}, .need = JR_SITE_AFTER_ATTACH},
    {POOL "$WorkQueue", "topLevelExec(", .entry = {jr_worker_seen}, .need = JR_SITE_AFTER_ATTACH},
    {TASK, "fork()", .entry = JR_CALL_THROUGH("forking", forked, JR_THIS)},
    {TASK, "doExec()", .entry = JR_CALL_THROUGH("forkStarting", starting, JR_THIS),
     .exit = {jr_level_left, {.name = "forkEnded"}}},
    {TASK, "tryUnfork()Z", .exit = JR_CALL(unforked, JR_THIS, JR_RESULT)},
    {TASK, "cancel(Z)", .entry = JR_CALL(cancelling, JR_THIS),
     .exit = JR_CALL(jr_task_cancelled, JR_THIS)},
    {TASK, "trySetCancelled()", .exit = JR_CALL(jr_task_cancelled, JR_THIS),
     .need = JR_SITE_OPTIONAL},
    {SCHEDULER, "loop(", .entry = {jr_worker_idle}},
    {SCHEDULER "$ScheduledForkJoinTask", "postExec()", .callee = "pend(", .fields = {"pool"},
     .entry = JR_CALL(jr_task_repeated, JR_FIELD(0), JR_THIS)},
};

static bool has_outcome(jint status)
{
    return status < 0;
}

/* The scheduler's clock starts at Long.MIN_VALUE. */
static int64_t delay_until(jlong when)
{
    return jr_delay_until_nano_time(when ^ INT64_MIN);
}

static const struct jr_task_rule rules[] = {
    {TASK ";", .state = "status", .is_done = has_outcome},
    {SCHEDULER "$ScheduledForkJoinTask;", .due = "when", .delay_until = delay_until},
    {0},
};

static const struct jr_idle_frame idle_frames[] = {
    {POOL, "awaitWork", .also_runs_tasks = false},
    {POOL, "runWorker", .also_runs_tasks = true},
    {SCHEDULER, "loop", .also_runs_tasks = true},
    {0},
};

const struct jr_task_family jr_family_fork_join = {
    .hooks = JR_HOOK_TABLE("tasks of ForkJoinPool", sites),
    .rules = rules,
    .idle_frames = idle_frames,
};
