/*
 * Every source and service of the agent. Each says itself which others it needs or follows, and
 * those that leave that open start in this order.
 */
#ifndef JR_AGENT_SOURCE_LIST_H
#define JR_AGENT_SOURCE_LIST_H

#include <stdint.h>

/* clang-format off */
#define JR_SOURCES(X) \
    X(alloc) \
    X(class_phases) \
    X(class_waits) \
    X(classes) \
    X(code_map) \
    X(cpu) \
    X(critical_probes) \
    X(dump) \
    X(earlier_io) \
    X(earlier_waits) \
    X(exceptions) \
    X(exhaustion) \
    X(frames) \
    X(heap) \
    X(holders) \
    X(idle_workers) \
    X(io) \
    X(jit) \
    X(methods) \
    X(modes) \
    X(monitor_owners) \
    X(monitors) \
    X(notifies) \
    X(objects) \
    X(parks) \
    X(pauses) \
    X(probes) \
    X(process_cpu) \
    X(queries) \
    X(requests) \
    X(running_threads) \
    X(safepoints) \
    X(sleeps) \
    X(spawns) \
    X(stack_sampler) \
    X(stacks) \
    X(survivors) \
    X(synchronizers) \
    X(task_sums) \
    X(tasks) \
    X(thread_life) \
    X(thread_names) \
    X(throttling) \
    X(transformer) \
    X(trigger) \
    X(unmatched_globs) \
    X(untraced_api) \
    X(values) \
    X(virtual_threads) \
    X(waits) \
    X(watch)
/* clang-format on */

#define JR_SOURCE_INDEX(name) JR_SOURCE_##name,
enum {
    JR_SOURCES(JR_SOURCE_INDEX) JR_SOURCE_COUNT
};
#undef JR_SOURCE_INDEX

_Static_assert(JR_SOURCE_COUNT <= 64, "a set of sources is one word");

/* One source as a set. Join sets with `|`. */
#define JR_SOURCE_SET(name) (UINT64_C(1) << JR_SOURCE_##name)

#endif
