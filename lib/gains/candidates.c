#include "gains/candidates.h"

#include "base/strings.h"
#include "format/limits.h"
#include "gains/scenario.h"

#include <string.h>

enum {
    /* A candidate is the innermost of the program's methods, or one of its nearest callers. */
    NEAREST = 3,
    DEEPEST_QUEUE = 4
};

struct methods {
    uint32_t ids[NEAREST];
    size_t count;
};

static void offer_method(const struct jr_candidates *candidates, struct methods *methods,
                         uint32_t method)
{
    if (method != 0 && candidates->naming[method] &&
        (methods->count == 0 || methods->ids[methods->count - 1] != method))
        methods->ids[methods->count++] = method;
}

static struct methods methods_of(const struct jr_candidates *candidates,
                                 const struct jr_demand *demand)
{
    const struct jr_workload *workload = candidates->graph->workload;
    struct methods methods = {0};
    uint32_t frame = demand->frame;
    for (uint32_t depth = 0; frame != 0 && methods.count < NEAREST && depth < JR_MAX_STACK_FRAMES;
         depth++) {
        const struct jr_stack_frame *row = &workload->catalogue->stack_frames.items[frame];
        if (!row->in_jdk)
            offer_method(candidates, &methods, row->method);
        frame = row->parent;
    }
    /* Calls are exact, where a sample only lies near. */
    if (methods.count > 0 && !workload->is_traced[methods.ids[0]])
        return methods;
    methods.count = 0;
    for (uint32_t call = demand->call; call != 0 && methods.count < NEAREST;
         call = workload->calls.items[call].caller)
        offer_method(candidates, &methods, workload->calls.items[call].method);
    return methods;
}

static void note_callers(struct jr_candidates *candidates, const struct jr_demand *demand)
{
    const struct methods methods = methods_of(candidates, demand);
    for (size_t i = 0; i + 1 < methods.count; i++) {
        const uint64_t known = jr_map_get(&candidates->callers, methods.ids[i]);
        const uint64_t caller = methods.ids[i + 1] + UINT64_C(1);
        jr_graph_check(candidates->graph,
                       jr_map_set(&candidates->callers, methods.ids[i],
                                  known == 0 || known == caller ? caller : UINT64_MAX));
    }
}

void jr_candidates_open(struct jr_candidates *candidates, const struct jr_graph *graph,
                        const bool *naming)
{
    *candidates = (struct jr_candidates){graph, naming, {0}, {0}, {0}};
    struct jr_map seen = {0};
    for (size_t i = 0; i < graph->nodes.count && !jr_failed(graph->error); i++) {
        const struct jr_demand *demand = graph->nodes.items[i].demand;
        if (demand == NULL || graph->nodes.items[i].kind == JR_DEMAND_WAIT ||
            (demand->call | demand->frame) == 0 ||
            jr_map_get(&seen, jr_map_pair(demand->call, demand->frame)))
            continue;
        jr_graph_check(graph, jr_map_set(&seen, jr_map_pair(demand->call, demand->frame), true));
        note_callers(candidates, demand);
    }
    jr_map_free(&seen);
}

static void add(struct jr_candidates *candidates, enum jr_change_kind kind, uint32_t id,
                uint64_t time)
{
    const uint64_t place = jr_map_get(&candidates->places, jr_map_pair(kind, id));
    if (place != 0)
        candidates->list.items[place - 1].time += time;
    else if (time > 0)
        jr_graph_check(
            candidates->graph,
            JR_PUSH(candidates->list, (struct jr_candidate){kind, id, time}) &&
                jr_map_set(&candidates->places, jr_map_pair(kind, id), candidates->list.count));
}

/* A helper with several callers is worth tuning if it works, but only its callers can stop waiting.
 */
static void add_demand(struct jr_candidates *candidates, const struct jr_demand *demand,
                       uint64_t time)
{
    if (demand->kind == JR_DEMAND_PAUSE)
        add(candidates, JR_CHANGE_GC, 0, time);
    if (!jr_is_own_doing(demand))
        return;
    if (demand->sql != 0) {
        add(candidates, JR_CHANGE_SQL, demand->sql, time);
        return;
    }
    const struct methods methods = methods_of(candidates, demand);
    for (size_t i = 0; i < methods.count; i++) {
        const bool is_helper =
            i + 1 < methods.count && jr_map_get(&candidates->callers, methods.ids[i]) == UINT64_MAX;
        if (!is_helper || demand->kind == JR_DEMAND_WORK)
            add(candidates, JR_CHANGE_METHOD, methods.ids[i], time);
        if (!is_helper)
            return;
    }
}

static void add_resource(struct jr_candidates *candidates, uint32_t number, uint64_t time)
{
    const struct jr_resource *resource = &candidates->graph->resources.items[number];
    if (resource->lock != 0 || jr_is_pool(resource))
        add(candidates, resource->lock != 0 ? JR_CHANGE_LOCK : JR_CHANGE_POOL, number, time);
}

static uint64_t time_of(const struct jr_graph *graph, const struct jr_simulation *simulation,
                        struct jr_point point)
{
    const uint32_t node = jr_graph_node(graph, point);
    return simulation->nodes[node].time + (point.time - graph->nodes.items[node].time);
}

struct walk {
    struct jr_candidates *candidates;
    const struct jr_simulation *simulation;
    size_t steps_left;
};

static uint64_t walk_back(struct walk *walk, uint32_t node, uint64_t since, uint32_t queue,
                          uint32_t depth);

/* The path ends at a holder that only the clock started, so it goes on with the holder before. */
/* NOLINTNEXTLINE(misc-no-recursion): DEEPEST_QUEUE bounds it. */
static void walk_queue(struct walk *walk, const struct jr_hold *hold, uint32_t freed_by,
                       uint64_t asked, uint32_t depth)
{
    const struct jr_graph *graph = walk->candidates->graph;
    uint64_t until = walk_back(walk, freed_by, asked, hold->resource, depth);
    for (; until > asked && walk->steps_left > 0 && hold > graph->holds.items &&
           hold[-1].resource == hold->resource;
         hold--) {
        const uint32_t end = jr_graph_node(graph, hold[-1].end);
        walk->steps_left--;
        if (walk->simulation->nodes[end].time <= until)
            until = walk_back(walk, end, asked, hold->resource, depth);
    }
}

/*
 * Goes back from a node as far as `since`, and returns how far it got. Time in a queue goes to the
 * queue, and also to what was ahead in it. `queue` is the resource whose holders this part follows,
 * or zero.
 */
/* NOLINTNEXTLINE(misc-no-recursion): DEEPEST_QUEUE bounds it. */
static uint64_t walk_back(struct walk *walk, uint32_t node, uint64_t since, uint32_t queue,
                          uint32_t depth)
{
    const struct jr_graph *graph = walk->candidates->graph;
    const struct jr_simulated_node *nodes = walk->simulation->nodes;
    for (; node != 0 && nodes[node].time > since && walk->steps_left > 0;
         walk->steps_left -= walk->steps_left > 0) {
        const struct jr_simulated_node *reached = &nodes[node];
        const struct jr_node *cause = &graph->nodes.items[reached->cause];
        const struct jr_hold *hold =
            reached->hold != 0 ? &graph->holds.items[reached->hold - 1] : NULL;
        if (hold == NULL && reached->cause + 1 == node && cause->demand != NULL &&
            cause->kind != JR_DEMAND_WAIT)
            add_demand(walk->candidates, cause->demand,
                       reached->time - JR_MAX(nodes[reached->cause].time, since));
        node = reached->cause;
        if (node == 0 && hold == NULL)
            return reached->time;
        if (hold == NULL || hold->resource == queue || depth == DEEPEST_QUEUE)
            continue;
        const uint64_t asked = JR_MAX(time_of(graph, walk->simulation, hold->request) +
                                          (hold->requested_at - hold->request.time),
                                      since);
        add_resource(walk->candidates, hold->resource,
                     reached->time - JR_MIN(asked, reached->time));
        walk_queue(walk, hold, node, asked, depth + 1);
        node = jr_graph_node(graph, hold->request);
    }
    return since;
}

void jr_candidates_add_path(struct jr_candidates *candidates,
                            const struct jr_simulation *simulation, const struct jr_target *target)
{
    const struct jr_graph *graph = candidates->graph;
    struct walk walk = {candidates, simulation, 2 * graph->nodes.count};
    walk_back(&walk, jr_graph_node(graph, target->to), time_of(graph, simulation, target->from), 0,
              0);
}

void jr_candidates_add_all(struct jr_candidates *candidates)
{
    const struct jr_graph *graph = candidates->graph;
    for (const struct jr_node *node = graph->nodes.items; node < JR_END(graph->nodes); node++)
        if (node->demand != NULL && node->kind != JR_DEMAND_WAIT)
            add_demand(candidates, node->demand, node[1].time - node->time);
    for (uint32_t i = 1; i < graph->resources.count; i++)
        add_resource(candidates, i, graph->resources.items[i].waited_ns + 1);
}

static int compare_candidates(const void *left, const void *right)
{
    const struct jr_candidate *a = left;
    const struct jr_candidate *b = right;
    return a->time != b->time
               ? jr_compare(b->time, a->time)
               : jr_compare(jr_map_pair(a->kind, a->id), jr_map_pair(b->kind, b->id));
}

void jr_candidates_sort(struct jr_candidates *candidates)
{
    if (candidates->list.count > 0)
        qsort(candidates->list.items, candidates->list.count, sizeof *candidates->list.items,
              compare_candidates);
}

struct jr_change jr_change_for(const struct jr_graph *graph, const struct jr_candidate *candidate)
{
    const struct jr_catalogue *catalogue = graph->catalogue;
    struct jr_change change = {.kind = candidate->kind};
    if (candidate->kind == JR_CHANGE_METHOD) {
        const struct jr_method *method = &catalogue->methods.items[candidate->id];
        change.glob = jr_sprintf("%s::%s", jr_name(catalogue, method->class_name),
                                 jr_name(catalogue, method->name));
    } else if (candidate->kind == JR_CHANGE_SQL) {
        change.glob = strdup(jr_name(catalogue, candidate->id));
    } else if (candidate->kind == JR_CHANGE_LOCK) {
        change.glob = jr_lock_label(catalogue, graph->resources.items[candidate->id].lock);
    } else if (candidate->kind == JR_CHANGE_POOL) {
        const struct jr_resource *pool = &graph->resources.items[candidate->id];
        change.glob = strdup(jr_name(catalogue, pool->executor));
        change.threads = 2 * JR_MIN(pool->capacity, pool->threads) + pool->pollers;
    }
    jr_graph_check(graph, change.glob != NULL || change.kind == JR_CHANGE_GC);
    return change;
}

void jr_candidates_clear(struct jr_candidates *candidates)
{
    candidates->list.count = 0;
    jr_map_free(&candidates->places);
}

void jr_candidates_free(struct jr_candidates *candidates)
{
    free(candidates->list.items);
    jr_map_free(&candidates->places);
    jr_map_free(&candidates->callers);
}
