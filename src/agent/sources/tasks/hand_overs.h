/*
 * Work that waits to be run. A hand-over gives a task to an executor. A callback is asked for by
 * one piece of work and released by another, which runs it at once or hands it over.
 */
#ifndef JR_AGENT_SOURCES_TASKS_HAND_OVERS_H
#define JR_AGENT_SOURCES_TASKS_HAND_OVERS_H

#include "agent/sources/tasks/naming.h"

/* A hand-over, or a callback. */
struct jr_pending_task {
    uint64_t key;      /* zero for a task whose hand-over was not seen */
    uint64_t executor; /* zero for a callback */
    uint32_t executor_name, name;
    uint32_t thread; /* the id of the track that handed it over */
    enum jr_task_kind kind;
};

enum jr_task_timing {
    JR_TASK_AT_ONCE,
    JR_TASK_FORKED,
    /* The delay is the task's own, or else the one that the thread's state holds. */
    JR_TASK_SCHEDULED,
    /* The same, for the next period of the task that is running. */
    JR_TASK_REPEATED,
};

/* For hooks that pass (executor, task). They pass over hidden tasks. */
jr_hook_handler jr_task_submitted, jr_task_scheduled, jr_task_repeated;
jr_hook_handler jr_task_rejected, jr_task_removed;
/* (task) or (task, executor), after it has been cancelled. */
jr_hook_handler jr_task_cancelled;
/* (task, thread), for a new thread whose whole life is the task. */
jr_hook_handler jr_task_spawned;

/* The rest is for the families' own handlers. */

bool jr_hand_overs_start(struct jr_recording *recording, struct jr_tasks *tasks,
                         const _Atomic uint32_t *pause_edges);

/* The executor may be NULL, and then nothing is recorded. */
void jr_task_hand_over(const struct jr_task_context *context, struct jr_executor *executor,
                       struct jr_task task, enum jr_task_timing timing);
/* Writes a hand-over that the same thread will start or drop at once. */
struct jr_pending_task jr_task_hand_over_briefly(const struct jr_task_context *context,
                                                 const struct jr_executor *executor,
                                                 struct jr_task task);
/* In these, a NULL executor stands for any, and the task's callback counts too. */
bool jr_task_take_pending(const struct jr_task_context *context, const struct jr_executor *executor,
                          struct jr_task task, struct jr_pending_task *pending);
void jr_task_drop(const struct jr_task_context *context, const struct jr_executor *executor,
                  struct jr_task task, enum jr_task_fate fate);
void jr_task_put_drop(const struct jr_pending_task *pending, enum jr_task_fate fate);

/* A callback is found by its owner, such as a promise, and its task's class. They may be the same.
 */
void jr_callback_register(const struct jr_task_context *context, struct jr_task owner,
                          struct jr_task task);
bool jr_callback_take(const struct jr_task_context *context, struct jr_task owner,
                      struct jr_task task, struct jr_pending_task *pending);
void jr_callback_withdraw(const struct jr_task_context *context, struct jr_task owner,
                          struct jr_task task);

#endif
