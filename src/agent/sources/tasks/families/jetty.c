/* Jetty's pool, its reserved threads, and the channels that a selecting thread handles itself. */
#include "agent/sources/tasks/runs.h"

#define THREAD "/jetty/util/thread/"
#define POOL THREAD "QueuedThreadPool"
#define RESERVE THREAD "ReservedThreadExecutor"
#define STRATEGY THREAD "strategy/EatWhatYouKill"
#define SELECTOR "/jetty/io/ManagedSelector"

/* (reserve, task, whether a thread took it) */
static void offered(JNIEnv *jni, const struct jr_hook_values *values)
{
    struct jr_task_context context;
    struct jr_task task;
    if (values->number == 0 && jr_task_context_of(jni, &context) &&
        jr_task_of(&context, values->objects[1], &task) &&
        (task.class->traits & JR_TASK_IS_HIDDEN) == 0)
        jr_task_drop(&context, jr_executor_of(&context, values->objects[0]), task,
                     JR_TASK_WITHDRAWN);
}

static const struct jr_hook_site sites[] = {
    {POOL, "execute(" JR_RUNNABLE ")", .entry = JR_CALL(jr_task_submitted, JR_THIS, 1),
     .exit = JR_CALL(NULL, JR_THIS, 1), .thrown = jr_task_rejected},
    {POOL, "runJob(" JR_RUNNABLE ")", .entry = JR_CALL(jr_task_taken, JR_THIS, 1),
     .exit = {jr_worker_idle}},
    {POOL "$Runner", "idleJobPoll(", .entry = {jr_worker_idle}, .need = JR_SITE_OPTIONAL},
    {RESERVE, "tryExecute(" JR_RUNNABLE ")Z", .entry = JR_CALL(jr_task_submitted, JR_THIS, 1),
     .exit = JR_CALL(offered, JR_THIS, 1, JR_RESULT)},
    {RESERVE "$ReservedThread", "reservedWait()", .fields = {"this$0"}, .entry = {jr_worker_idle},
     .exit = JR_CALL(jr_task_taken, JR_FIELD(0), JR_RESULT)},
    {STRATEGY, "runTask(" JR_RUNNABLE ")", .entry = JR_CALL(jr_level_entered_with_channel, 1),
     .exit = {jr_level_left}},
    {STRATEGY, "invokeTask(" JR_RUNNABLE ")", .entry = JR_CALL(jr_level_entered_with_channel, 1),
     .exit = {jr_level_left}},
    {SELECTOR "$SelectorProducer", "select()", .entry = {jr_worker_idle}},
};

/* These are loops, which wait for connections, tasks or ready channels. */
static const struct jr_task_rule rules[] = {
    {"/jetty/server/AbstractConnector$Acceptor;", .traits = JR_TASK_IS_HIDDEN},
    {RESERVE "$ReservedThread;", .traits = JR_TASK_IS_HIDDEN},
    {STRATEGY ";", .traits = JR_TASK_IS_HIDDEN},
    {0},
};

static const struct jr_idle_frame idle_frames[] = {
    {POOL "$Runner", "idleJobPoll", .also_runs_tasks = false},
    {RESERVE "$ReservedThread", "reservedWait", .also_runs_tasks = false},
    {SELECTOR "$SelectorProducer", "select", .also_runs_tasks = false},
    {"/jetty/server/ServerConnector", "accept", .also_runs_tasks = false},
    {0},
};

const struct jr_task_family jr_family_jetty = {
    .hooks = JR_HOOK_TABLE("tasks of Jetty", sites),
    .rules = rules,
    .idle_frames = idle_frames,
    .packages = {THREAD},
};
