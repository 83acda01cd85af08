/* The JDK's executors that start a thread for each task, virtual or not. */
#include "agent/sources/tasks/hand_overs.h"

static const struct jr_hook_site sites[] = {
    {JR_CONCURRENT "ThreadPerTaskExecutor", "newThread(" JR_RUNNABLE ")",
     .exit = JR_CALL(jr_task_spawned, 1, JR_RESULT)},
    /* CompletableFuture uses this one when the common pool has only one worker. */
    {JR_CONCURRENT "CompletableFuture$ThreadPerTaskExecutor", "execute(" JR_RUNNABLE ")",
     .callee = "start()", .entry = JR_CALL(jr_task_spawned, 1, JR_OPERAND(0))},
};

static const struct jr_task_rule rules[] = {
    {"java/lang/VirtualThread$", .traits = JR_TASK_IS_VIRTUAL},
    {0},
};

const struct jr_task_family jr_family_thread_per_task = {
    .hooks = JR_HOOK_TABLE("tasks with a thread of their own", sites),
    .rules = rules,
};
