/* The start and end of a task, and a worker that has none. context.h tells how runs nest. */
#ifndef JR_AGENT_SOURCES_TASKS_RUNS_H
#define JR_AGENT_SOURCES_TASKS_RUNS_H

#include "agent/sources/tasks/hand_overs.h"

/* The thread is an executor's. The second says too that it has no task now. */
jr_hook_handler jr_worker_seen, jr_worker_idle;
/* (executor, task): a worker has taken it, and runs it until it is idle. */
jr_hook_handler jr_task_taken;

/* A method that may run a task has one of the next three at its entry, and the fourth at its exit.
 */
jr_hook_handler jr_level_entered;
/* (task), which it runs now. */
jr_hook_handler jr_level_entered_with_task;
/* (handler): it handles a channel that is ready. The object's class names that work. */
jr_hook_handler jr_level_entered_with_channel;
jr_hook_handler jr_level_left;
/* Around the calls of such a method. The first gets (task). */
jr_hook_handler jr_task_started, jr_task_ended;

/* The rest is for the families' own handlers. */

void jr_level_enter(const struct jr_task_context *context);
bool jr_level_has_run(const struct jr_task_context *context, uint64_t depth);
/* Ends the run of that level, if it has one. No deeper level may have any. */
void jr_run_end(const struct jr_task_context *context, uint64_t depth);
/* `is_own` says that the executor is the worker's, and so goes by the worker's name. */
void jr_run_start_at(const struct jr_task_context *context, uint64_t depth,
                     const struct jr_pending_task *pending, bool is_own);
/* At the innermost level. The executor counts as the worker's if no other run is open. */
void jr_run_start(const struct jr_task_context *context, const struct jr_pending_task *pending);
/* What is known of a task whose hand-over was not seen. False if it is none of the program's. */
bool jr_task_describe_unseen(const struct jr_task_context *context,
                             const struct jr_executor *executor, struct jr_task task,
                             struct jr_pending_task *pending);
/* Starts it at the innermost level, even if it is hidden. The executor may be NULL, for any. */
void jr_task_start(const struct jr_task_context *context, const struct jr_executor *executor,
                   struct jr_task task);

#endif
