/* Netty 4.1 and 4.2: a loop's tasks, timers and ready channels, and the listeners of promises. */
#include "agent/jvm/layouts.h"
#include "agent/sources/tasks/runs.h"

#define CONCURRENT "/netty/util/concurrent/"
#define EXECUTOR CONCURRENT "SingleThreadEventExecutor"
#define GLOBAL_EXECUTOR CONCURRENT "GlobalEventExecutor"
#define SCHEDULER CONCURRENT "AbstractScheduledEventExecutor"
#define TIMER CONCURRENT "ScheduledFutureTask"
#define PROMISE CONCURRENT "DefaultPromise"
#define NIO "/netty/channel/nio/"
#define EPOLL "/netty/channel/epoll/"

/* (delay). A timer's own clock has an origin that differs between versions. */
static void note_delay(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_task_context context;
    if (jr_task_context_of(jni, &context))
        context.own->delay = (uint64_t)JR_MAX(values->number, 1);
}

/* (loop, timer) */
static void timer_scheduled(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_task_context context;
    struct jr_task timer;
    if (jr_task_context_of(jni, &context) && jr_task_of(&context, values->objects[1], &timer))
        jr_task_hand_over(&context, jr_executor_of(&context, values->objects[0]), timer,
                          JR_TASK_SCHEDULED);
}

/* (timer). A loop also runs a timer that is not yet due, which then only joins the queue. */
static void timer_fires(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_task_context context;
    struct jr_task timer;
    if (jr_task_context_of(jni, &context) && jr_task_of(&context, values->objects[0], &timer))
        jr_task_start(&context, NULL, timer);
}

/* (timer, period), as it joins the queue. A negative period is a delay between runs. */
static void timer_queued(JNIEnv *jni, const struct jr_hook_values *values)
{
    static struct jr_layout promise = {.fields = {{"executor", "L"}}};
    struct jr_task_context context;
    struct jr_task timer;
    if (!jr_task_context_of(jni, &context) ||
        !jr_level_has_run(&context, context.own->levels->depth) ||
        !jr_task_of(&context, values->objects[0], &timer))
        return;
    context.own->delay = values->number < 0 ? -(uint64_t)values->number : (uint64_t)values->number;
    jr_task_hand_over(&context,
                      jr_executor_of(&context, jr_layout_follow(jni, &promise, timer.object)),
                      timer, JR_TASK_REPEATED);
}

/* What a hook that passes (promise, listener) has. */
struct listening {
    struct jr_task_context context;
    struct jr_task promise, listener;
};

static bool read_listening(JNIEnv *jni, const struct jr_hook_values *values, struct listening *out)
{
    return jr_task_context_of(jni, &out->context) &&
           jr_task_of(&out->context, values->objects[1], &out->listener) &&
           (out->listener.class->traits & JR_TASK_IS_HIDDEN) == 0 &&
           jr_task_of(&out->context, values->objects[0], &out->promise);
}

static void listener_added(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct listening added;
    if (read_listening(jni, values, &added))
        jr_callback_register(&added.context, added.promise, added.listener);
}

static void listener_removed(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct listening removed;
    if (read_listening(jni, values, &removed))
        jr_callback_withdraw(&removed.context, removed.promise, removed.listener);
}

static void listener_runs(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct listening run;
    struct jr_pending_task pending;
    jr_level_entered(jni, values);
    if (read_listening(jni, values, &run) &&
        jr_callback_take(&run.context, run.promise, run.listener, &pending))
        jr_run_start(&run.context, &pending);
}

/* (channel) */
static void channel_ready(JNIEnv *jni, const struct jr_hook_values *values)
{
    jr_worker_seen(jni, values);
    jr_level_entered_with_channel(jni, values);
}

/* (channel), in a method that handles one after another. */
static void next_channel_ready(JNIEnv *jni, const struct jr_hook_values *values)
{
    jr_level_left(jni, values);
    channel_ready(jni, values);
}

/* (task) */
static void task_runs(JNIEnv *jni, const struct jr_hook_values *values)
{
    jr_worker_seen(jni, values);
    jr_level_entered_with_task(jni, values);
}

/* clang-format off */
#define HANDLES_CHANNEL \
    .fields = {"this$0"}, .entry = JR_CALL(channel_ready, JR_FIELD(0)), .exit = {jr_level_left}
#define TAKES_TASKS(executor) \
    {executor, "takeTask()", .entry = {jr_worker_idle}, \
     .exit = JR_CALL(jr_task_taken, JR_THIS, JR_RESULT)}
/* clang-format on */

static const struct jr_hook_site sites[] = {
    {EXECUTOR, "addTask(" JR_RUNNABLE ")", .entry = JR_CALL(jr_task_submitted, JR_THIS, 1),
     .exit = JR_CALL(NULL, JR_THIS, 1), .thrown = jr_task_rejected},
    {EXECUTOR, "removeTask(" JR_RUNNABLE ")", .entry = JR_CALL(jr_task_rejected, JR_THIS, 1)},
    TAKES_TASKS(EXECUTOR),
    {GLOBAL_EXECUTOR, "addTask(" JR_RUNNABLE ")", .entry = JR_CALL(jr_task_submitted, JR_THIS, 1)},
    TAKES_TASKS(GLOBAL_EXECUTOR),
    {CONCURRENT "AbstractEventExecutor", "safeExecute(" JR_RUNNABLE ")",
     .entry = JR_CALL(task_runs, 1), .exit = {jr_level_left}},

    {SCHEDULER, "deadlineNanos(JJ)", .entry = JR_CALL(note_delay, 2), .need = JR_SITE_OPTIONAL},
    {SCHEDULER, "schedule(L", .callee = "inEventLoop()",
     .entry = JR_CALL(timer_scheduled, JR_THIS, 1)},
    {TIMER, "deadlineNanos(J)", .entry = JR_CALL(note_delay, 1), .need = JR_SITE_OPTIONAL},
    {TIMER, "run()", .entry = {jr_level_entered}, .exit = {jr_level_left}},
    {TIMER, "run()", .callee = "runTask()", .entry = JR_CALL(timer_fires, JR_THIS)},
    {TIMER, "run()", .callee = "add(", .fields = {"periodNanos"},
     .entry = JR_CALL(timer_queued, JR_THIS, JR_FIELD(0)), .need = JR_SITE_ALTERNATIVE},
    {TIMER, "run()", .callee = "scheduleFromEventLoop(", .fields = {"periodNanos"},
     .entry = JR_CALL(timer_queued, JR_THIS, JR_FIELD(0)), .need = JR_SITE_ALTERNATIVE},
    {TIMER, "cancel(Z)", .exit = JR_CALL(jr_task_cancelled, JR_THIS)},
    {TIMER, "cancelWithoutRemove(Z)", .exit = JR_CALL(jr_task_cancelled, JR_THIS)},

    {PROMISE, "addListener0(L", .entry = JR_CALL(listener_added, JR_THIS, 1)},
    {PROMISE, "removeListener0(L", .entry = JR_CALL(listener_removed, JR_THIS, 1)},
    {PROMISE, "notifyListener0(L", .entry = JR_CALL(listener_runs, 1, 2), .exit = {jr_level_left}},

    /* The first of each pair is for 4.1, and the second for 4.2. */
    {NIO "NioEventLoop", "processSelectedKey(Ljava/nio/channels/SelectionKey;L",
     .entry = JR_CALL(channel_ready, 2), .exit = {jr_level_left}, .need = JR_SITE_OPTIONAL},
    {NIO "AbstractNioChannel$AbstractNioUnsafe", "handle(L", HANDLES_CHANNEL,
     .need = JR_SITE_OPTIONAL},
    {EPOLL "EpollEventLoop", "processReady(", .entry = {jr_level_entered}, .exit = {jr_level_left},
     .need = JR_SITE_OPTIONAL},
    {EPOLL "EpollEventLoop", "processReady(", .callee = "unsafe()",
     .entry = JR_CALL(next_channel_ready, JR_OPERAND(0)), .need = JR_SITE_OPTIONAL},
    {EPOLL "AbstractEpollChannel$AbstractEpollUnsafe", "handle(L", HANDLES_CHANNEL,
     .need = JR_SITE_OPTIONAL},
    {"/netty/channel/uring/AbstractIoUringChannel$AbstractUringUnsafe", "handle(L",
     HANDLES_CHANNEL},
};

static const struct jr_task_rule rules[] = {
    {CONCURRENT "PromiseTask;", .inner = "task"},
    {CONCURRENT "PromiseTask$RunnableAdapter;", .inner = "task"},
    {TIMER ";", .traits = JR_TASK_IS_HIDDEN},
    /* These are the empty tasks that wake a loop. */
    {SCHEDULER "$", .traits = JR_TASK_IS_HIDDEN},
    {EXECUTOR "$1;", .traits = JR_TASK_IS_HIDDEN},
    /* This listener only counts the parts of a write, each of which has one. */
    {CONCURRENT "PromiseCombiner$", .traits = JR_TASK_IS_HIDDEN},
    /* This one calls the listeners that a promise has. */
    {PROMISE "$", .traits = JR_TASK_IS_SHARED},
    {0},
};

static const struct jr_idle_frame idle_frames[] = {
    {NIO "NioEventLoop", "select", .also_runs_tasks = false},
    {NIO "NioIoHandler", "select", .also_runs_tasks = false},
    {EPOLL "Native", "epollWait", .also_runs_tasks = false},
    {EXECUTOR, "takeTask", .also_runs_tasks = false},
    {GLOBAL_EXECUTOR, "takeTask", .also_runs_tasks = false},
    {0},
};

const struct jr_task_family jr_family_netty = {
    .hooks = JR_HOOK_TABLE("tasks of Netty", sites),
    .rules = rules,
    .idle_frames = idle_frames,
    .packages = {CONCURRENT, "/netty/channel/"},
};
