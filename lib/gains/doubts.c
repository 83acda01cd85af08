#include "gains/doubts.h"

enum {
    /* What takes less than this part of the time cannot move a prediction by much. */
    NOTABLE_DIVISOR = 10
};

uint32_t jr_doubts_of_trace(const struct jr_graph *graph, const struct jr_trace *trace)
{
    const struct jr_catalogue *catalogue = graph->catalogue;
    const jr_group_set needed = JR_IN(LOCKS) | JR_IN(TASKS) | JR_IN(IO);
    uint32_t doubts = jr_failed(jr_trace_damage(trace)) ? JR_DOUBT_INCOMPLETE : 0;
    for (uint32_t jvm = 1; jvm < catalogue->jvms.count; jvm++) {
        const struct jr_jvm *entry = &catalogue->jvms.items[jvm];
        if (!jr_jvm_is_complete(entry))
            doubts |= JR_DOUBT_INCOMPLETE;
        if ((entry->recorded & ~entry->unavailable & needed) != needed)
            doubts |= JR_DOUBT_GROUPS;
    }
    return doubts;
}

static bool may_lack_cpus(const struct jr_graph *graph, const struct jr_simulation *baseline,
                          const struct jr_simulation *changed, uint64_t duration)
{
    /* Other processes, or the JVM's own threads, had the CPUs for this long. */
    const uint64_t unexplained_ns =
        graph->workload->ready_ns - JR_MIN(graph->crowded_ns, graph->workload->ready_ns);
    for (size_t i = 0; i < graph->hosts.count; i++) {
        const bool is_known = graph->hosts.items[i].cpus != JR_UNLIMITED &&
                              unexplained_ns <= 2 * graph->work_ns / NOTABLE_DIVISOR;
        /* The work that now overlaps other work has grown by a notable part of the predicted time.
         */
        if (!is_known &&
            changed->overlap_ns[i] > baseline->overlap_ns[i] + duration / NOTABLE_DIVISOR)
            return true;
    }
    return false;
}

static uint64_t io_time_of(const struct jr_graph *graph, uint32_t pool)
{
    uint64_t time = 0;
    for (size_t i = 1; i < graph->pieces.count; i++)
        for (const struct jr_node *node = &graph->nodes.items[graph->pieces.items[i].first_node];
             graph->pieces.items[i].pool == pool && node->demand != NULL; node++)
            if (node->kind == JR_DEMAND_DELAY && (node->demand->activity == JR_ACTIVITY_SOCKET ||
                                                  node->demand->activity == JR_ACTIVITY_FILE))
                time += node->length;
    return time;
}

static uint32_t doubts_of_larger_pool(const struct jr_graph *graph,
                                      const struct jr_scenario *scenario, uint32_t number)
{
    const struct jr_resource *pool = &graph->resources.items[number];
    uint32_t doubts =
        io_time_of(graph, number) > pool->held_ns / NOTABLE_DIVISOR ? JR_DOUBT_PEER : 0;
    /* One thread never waits for itself, so no lock of its tasks could show. */
    if (pool->capacity == 1)
        doubts |= JR_DOUBT_LOCKS;
    for (size_t i = 1; i < graph->resources.count; i++) {
        const struct jr_resource *lock = &graph->resources.items[i];
        if (lock->has_unseen_holds && lock->jvm == pool->jvm && scenario->capacities[i] != 0 &&
            lock->waited_ns > pool->held_ns / NOTABLE_DIVISOR / NOTABLE_DIVISOR)
            doubts |= JR_DOUBT_LOCKS;
    }
    return doubts;
}

uint32_t jr_doubts_of_change(const struct jr_graph *graph, const struct jr_scenario *scenario,
                             const struct jr_simulation *baseline,
                             const struct jr_simulation *changed, uint64_t duration)
{
    uint32_t doubts = (changed->broke_deadlock ? JR_DOUBT_DEADLOCK : 0) |
                      (may_lack_cpus(graph, baseline, changed, duration) ? JR_DOUBT_CPUS : 0);
    for (const struct jr_link_request *stop = graph->stops.items; stop < JR_END(graph->stops);
         stop++)
        if (changed->nodes[jr_graph_node(graph, stop->from)].time >
            changed->nodes[jr_graph_node(graph, stop->to)].time + duration / NOTABLE_DIVISOR)
            doubts |= JR_DOUBT_STOP;
    for (uint32_t i = 1; i < graph->resources.count; i++) {
        const struct jr_resource *pool = &graph->resources.items[i];
        if (pool->lock != 0 || changed->most_holds[i] <= baseline->most_holds[i])
            continue;
        if (scenario->capacities[i] != JR_UNLIMITED)
            doubts |= doubts_of_larger_pool(graph, scenario, i);
        else if (pool->reuses_threads && changed->most_holds[i] > pool->threads)
            doubts |= JR_DOUBT_POOL;
    }
    return doubts;
}

const char *jr_doubt_text(enum jr_doubt doubt)
{
    switch (doubt) {
    case JR_DOUBT_INCOMPLETE:
        return "the trace lacks a part of the run, which may hide what else was awaited";
    case JR_DOUBT_GROUPS:
        return "without the groups locks, tasks and io, some dependencies are not seen";
    case JR_DOUBT_CPUS:
        return "more threads would run at once, and the trace cannot tell whether CPUs are free "
               "for them";
    case JR_DOUBT_LOCKS:
        return "more threads may wait for locks whose use the trace does not show";
    case JR_DOUBT_PEER:
        return "a peer or a disk that is not traced would get more to do at once";
    case JR_DOUBT_POOL:
        return "a pool would run more tasks at once than it was seen to have threads";
    case JR_DOUBT_CANCELLED:
        return "a request was cancelled, so what it still had to do is not counted";
    case JR_DOUBT_STOP:
        return "a thread that was awaited seems to run until it is told to stop, but may have its "
               "work to finish";
    default:
        return "in their new order, some threads would wait for each other";
    }
}
