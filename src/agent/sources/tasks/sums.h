/*
 * Under --light, forks that are too small to be a cause are counted and not listed. A class's forks
 * are summed from when one thread runs them at a great rate, until they slow down.
 */
#ifndef JR_AGENT_SOURCES_TASKS_SUMS_H
#define JR_AGENT_SOURCES_TASKS_SUMS_H

#include "agent/sources/tasks/naming.h"

/* A pool's worker has started a listed task of this class. `is_stolen`: from another thread. */
void jr_sums_note_run(const struct jr_task_context *context, struct jr_task_class *class,
                      uint64_t pool, bool is_stolen);
/* Whether a worker's fork was summed. `class_word` is what the probe class tells the class by. */
bool jr_sums_add_fork(const struct jr_task_context *context, const struct jr_task_class *class,
                      uint64_t pool, uint32_t class_word);

#endif
