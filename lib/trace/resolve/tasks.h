/* Pairs each hand-over to an executor with the start of its task. */
#ifndef JR_TRACE_RESOLVE_TASKS_H
#define JR_TRACE_RESOLVE_TASKS_H

#include "trace/resolve/stage.h"

/* The first pass knows neither `end` nor `request`. */
struct task_run {
    uint64_t id;
    uint64_t request; /* that asked for the task, which may have ended since; or zero */
    uint64_t due, start, end;
};

/* The task that the thread runs within `nesting` others, or NULL. */
const struct task_run *jr_task_of(const struct resolved_thread *thread, size_t nesting);
/* Whether the thread is a pool's, and has no task. */
bool jr_is_idle_worker(const struct resolved_thread *thread);

#endif
