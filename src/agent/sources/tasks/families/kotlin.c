/*
 * Kotlin's coroutines. A task is a coroutine between two suspensions. Suspending registers a
 * callback, and whoever resumes the coroutine releases that.
 */
#include "agent/jvm/layouts.h"
#include "agent/sources/tasks/runs.h"

#define COROUTINES "kotlinx/coroutines/"
#define CANCELLABLE COROUTINES "CancellableContinuationImpl"
#define DISPATCHED COROUTINES "internal/DispatchedContinuation"
#define LIMITED COROUTINES "internal/LimitedDispatcher"
#define EVENT_LOOP COROUTINES "EventLoopImplBase"
#define WORKER COROUTINES "scheduling/CoroutineScheduler$Worker"

/* The first object, if it is a continuation that a dispatcher can run. */
static bool read_continuation(JNIEnv *jni, jobject object, struct jr_task_context *context,
                              struct jr_task *task)
{
    return jr_task_context_of(jni, context) && jr_task_of(context, object, task) &&
           (task->class->traits & JR_TASK_IS_CALLBACK) != 0;
}

/* (continuation). Another thread may resume it as soon as it has suspended, so this comes before.
 */
static void may_suspend(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_task_context context;
    struct jr_task task;
    if (read_continuation(jni, values->objects[0], &context, &task))
        jr_callback_register(&context, task, task);
}

/* (continuation, whether it has suspended) */
static void tried_to_suspend(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_task_context context;
    struct jr_task task;
    if (values->number == 0 && read_continuation(jni, values->objects[0], &context, &task))
        jr_callback_withdraw(&context, task, task);
}

/* (continuation, its result or the mark of a suspension) */
static void asked_for_result(JNIEnv *jni, const struct jr_hook_values *values)
{
    static struct jr_layout mark = {.supertype =
                                        "kotlin/coroutines/intrinsics/CoroutineSingletons"};
    tried_to_suspend(
        jni, &(struct jr_hook_values){{values->objects[0]},
                                      jr_layout_read(jni, &mark, values->objects[1], NULL)});
}

/* (dispatcher, continuation) */
static void dispatched(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_task_context context;
    struct jr_task task;
    if (read_continuation(jni, values->objects[1], &context, &task))
        jr_task_hand_over(&context, jr_executor_of(&context, values->objects[0]), task,
                          JR_TASK_AT_ONCE);
}

/* (continuation), which a dispatcher runs. */
static void resumes(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_task_context context;
    struct jr_task task;
    jr_level_entered(jni, values);
    if (read_continuation(jni, values->objects[0], &context, &task))
        jr_task_start(&context, NULL, task);
}

/* (continuation), which runs on the thread that resumes it. */
static void resumes_in_place(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_task_context context;
    struct jr_task task;
    struct jr_pending_task pending;
    jr_level_entered(jni, values);
    if (read_continuation(jni, values->objects[0], &context, &task) &&
        jr_callback_take(&context, task, task, &pending))
        jr_run_start(&context, &pending);
}

/* (mutex or semaphore) before the coroutine waits for it, and (null) after. */
static void note_blocker(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_task_context context;
    struct jr_task blocker;
    if (jr_task_context_of(jni, &context))
        context.own->blocker =
            jr_task_of(&context, values->objects[0], &blocker) ? blocker.class->self.name : 0;
}

/* clang-format off */
#define DISPATCH(class, method, call, how_needed) \
    {class, method, .callee = call "(Lkotlin/coroutines/CoroutineContext;", \
     .entry = JR_CALL(dispatched, JR_OPERAND(0), JR_OPERAND(2)), .need = (how_needed)}
#define RUNS(handler, task) .entry = JR_CALL(handler, task), .exit = {jr_level_left}
#define BLOCKS .entry = JR_CALL(note_blocker, JR_THIS), .exit = {note_blocker}
/* clang-format on */

/* One dispatcher may pass a task on to another, so the hooks are on the first call. */
static const struct jr_hook_site sites[] = {
    {CANCELLABLE, "trySuspend()Z", .entry = JR_CALL(may_suspend, JR_THIS),
     .exit = JR_CALL(tried_to_suspend, JR_THIS, JR_RESULT)},
    {"kotlin/coroutines/SafeContinuation", "getOrThrow()", .fields = {"delegate"},
     .entry = JR_CALL(may_suspend, JR_FIELD(0)),
     .exit = JR_CALL(asked_for_result, JR_FIELD(0), JR_RESULT), .thrown = asked_for_result},
    DISPATCH(COROUTINES "DispatchedTaskKt", "dispatch(", "dispatch", JR_SITE_OPTIONAL),
    {COROUTINES "DispatchedTaskKt", "resume(L", RUNS(resumes_in_place, 1)},
    DISPATCH(DISPATCHED "Kt", "resumeCancellableWith(", "dispatch", JR_SITE_ALTERNATIVE),
    DISPATCH(DISPATCHED "Kt", "safeDispatch(", "dispatch", JR_SITE_ALTERNATIVE),
    DISPATCH(DISPATCHED, "resumeWith(", "dispatch", JR_SITE_OPTIONAL),
    DISPATCH(DISPATCHED, "dispatchYield$kotlinx_coroutines_core(", "dispatchYield",
             JR_SITE_OPTIONAL),
    {COROUTINES "DispatchedTask", "run()", RUNS(resumes, JR_THIS)},

    {COROUTINES "sync/MutexImpl", "lockSuspend(", BLOCKS, .need = JR_SITE_OPTIONAL},
    {COROUTINES "sync/SemaphoreImpl", "acquireSlowPath(", BLOCKS, .need = JR_SITE_OPTIONAL},

    {EVENT_LOOP, "schedule(JL", .entry = JR_CALL(jr_task_scheduled, JR_THIS, 2)},
    {EVENT_LOOP "$DelayedTask", "dispose()", .exit = JR_CALL(jr_task_cancelled, JR_THIS)},
    {EVENT_LOOP "$DelayedResumeTask", "run()", RUNS(jr_level_entered_with_task, JR_THIS)},
    {EVENT_LOOP "$DelayedRunnableTask", "run()", RUNS(jr_level_entered_with_task, JR_THIS)},
    {COROUTINES "DefaultExecutor", "run()", .entry = {jr_worker_idle}},

    /* A dispatcher's workers also run plain tasks, when it serves as an Executor. */
    {WORKER, "executeTask(", .entry = {jr_worker_idle}},
    {WORKER, "tryPark()", .entry = {jr_worker_idle}},
    {COROUTINES "scheduling/TaskImpl", "run()", .fields = {"block"},
     RUNS(jr_level_entered_with_task, JR_FIELD(0))},
    {LIMITED "$Worker", "run()", .entry = {jr_level_entered}, .exit = {jr_level_left}},
    {LIMITED "$Worker", "run()", .callee = "run()",
     .entry = JR_CALL(jr_task_started, JR_OPERAND(0)), .exit = {jr_task_ended}},
};

static const struct jr_task_rule rules[] = {
    {COROUTINES "DispatchedTask;", .traits = JR_TASK_IS_HIDDEN | JR_TASK_IS_CALLBACK},
    {CANCELLABLE ";", .inner = "delegate"},
    {DISPATCHED ";", .inner = "continuation"},
    {EVENT_LOOP "$DelayedTask;", .due = "nanoTime", .delay_until = jr_delay_until_nano_time},
    {EVENT_LOOP "$DelayedResumeTask;", .inner = "cont"},
    {EVENT_LOOP "$DelayedRunnableTask;", .inner = "block"},
    {LIMITED ";", .traits = JR_TASK_IS_HIDDEN},
    {LIMITED "$Worker;", .traits = JR_TASK_IS_HIDDEN},
    {0},
};

static const struct jr_idle_frame idle_frames[] = {
    {WORKER, "tryPark", .also_runs_tasks = false},
    {COROUTINES "DefaultExecutor", "run", .also_runs_tasks = true},
    {0},
};

const struct jr_task_family jr_family_kotlin = {
    .hooks = JR_HOOK_TABLE("Kotlin's coroutines", sites),
    .rules = rules,
    .idle_frames = idle_frames,
    .packages = {COROUTINES, "kotlin/coroutines/"},
};
