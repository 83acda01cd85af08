#include "gains/simulation.h"

#include "base/heap.h"
#include "gains/cpus.h"

#include <string.h>

enum {
    /* A deadlock shows only when all else is over, so the run is repeated without its queueing. */
    MOST_RUNS = 4
};

/* At one instant, a resource is given out last, so that all who come then are in its queue. */
enum happening {
    NODE_IS_DUE,
    HOLD_IS_REQUESTED,
    HOLD_IS_OVER,
    RESOURCE_IS_OFFERED
};

enum hold_state {
    HOLD_IS_WANTED = 1,
    HOLD_IS_GRANTED = 2,
    HOLD_HAS_ENDED = 4,
    HOLD_SKIPS_QUEUE = 8,
};

struct resource {
    jr_heap queue;
    uint32_t holds;
    /* This node last freed it. */
    uint32_t freed_by;
};

struct host {
    struct jr_cpu_clock clock;
    jr_heap work; /* nodes, by the clock's reading at which their work is done */
};

struct hold {
    uint32_t requested_by, ended_by;
    uint8_t state;
};

struct run {
    struct jr_simulation *result;
    const struct jr_graph *graph;
    struct jr_scenario *scenario;
    uint32_t *inputs; /* by node, those still missing; UINT32_MAX once it is due */
    struct hold *holds;
    struct resource *resources;
    struct host *hosts;
    jr_heap agenda;
    uint64_t now;
    size_t forced;
};

static void schedule(struct run *run, uint64_t time, enum happening what, uint32_t which)
{
    jr_graph_check(run->graph, jr_heap_push(&run->agenda, time, jr_map_pair(what, which)));
}

/* The result says whether the node has all that it waits for. */
static bool supply(struct run *run, uint32_t node, struct jr_simulated_node input)
{
    if (run->inputs[node] == UINT32_MAX)
        return false;
    if (input.time >= run->result->nodes[node].time)
        run->result->nodes[node] = input;
    if (--run->inputs[node] > 0)
        return false;
    run->inputs[node] = UINT32_MAX;
    return true;
}

static void supply_later(struct run *run, uint32_t node, struct jr_simulated_node input)
{
    if (supply(run, node, input))
        schedule(run, run->result->nodes[node].time, NODE_IS_DUE, node);
}

static uint32_t capacity_for(const struct run *run, uint32_t hold)
{
    return run->scenario->capacities[run->graph->holds.items[hold].resource];
}

static void end_hold(struct run *run, uint32_t number)
{
    const struct jr_hold *hold = &run->graph->holds.items[number];
    if (capacity_for(run, number) != 0)
        schedule(run, run->now + hold->reuse_delay, HOLD_IS_OVER, number);
}

static void grant(struct run *run, uint32_t number, bool has_queued)
{
    const struct jr_hold *hold = &run->graph->holds.items[number];
    struct resource *resource = &run->resources[hold->resource];
    const uint64_t delay = capacity_for(run, number) != 0 ? hold->start_delay : 0;
    run->holds[number].state |= HOLD_IS_GRANTED;
    resource->holds++;
    run->result->most_holds[hold->resource] =
        JR_MAX(run->result->most_holds[hold->resource], resource->holds);
    supply_later(run, hold->start_node,
                 (struct jr_simulated_node){run->now + delay,
                                            has_queued ? resource->freed_by
                                                       : run->holds[number].requested_by,
                                            has_queued ? number + 1 : 0});
    if (run->holds[number].state & HOLD_HAS_ENDED)
        end_hold(run, number);
}

static void request(struct run *run, uint32_t number)
{
    const uint32_t resource = run->graph->holds.items[number].resource;
    const uint32_t capacity = capacity_for(run, number);
    run->holds[number].state |= HOLD_IS_WANTED;
    if (capacity == 0 || capacity == JR_UNLIMITED ||
        (run->holds[number].state & HOLD_SKIPS_QUEUE)) {
        grant(run, number, false);
        return;
    }
    jr_graph_check(run->graph, jr_heap_push(&run->resources[resource].queue, number, run->now));
    if (run->resources[resource].holds < capacity)
        schedule(run, run->now, RESOURCE_IS_OFFERED, resource);
}

static void release(struct run *run, uint32_t number)
{
    const uint32_t which = run->graph->holds.items[number].resource;
    struct resource *resource = &run->resources[which];
    resource->holds--;
    resource->freed_by = run->holds[number].ended_by;
    if (resource->queue.count > 0)
        schedule(run, run->now, RESOURCE_IS_OFFERED, which);
}

static void offer(struct run *run, uint32_t which)
{
    struct resource *resource = &run->resources[which];
    if (resource->queue.count == 0 || resource->holds >= run->scenario->capacities[which])
        return;
    const struct jr_heap_entry first = jr_heap_pop(&resource->queue);
    if (!(run->holds[first.key].state & HOLD_IS_GRANTED))
        grant(run, (uint32_t)first.key, first.value < run->now);
    schedule(run, run->now, RESOURCE_IS_OFFERED, which);
}

static void follow_edge(struct run *run, uint32_t from, const struct jr_edge *edge)
{
    if (edge->kind == JR_EDGE_TO_NODE) {
        supply_later(run, edge->to, (struct jr_simulated_node){run->now + edge->delay, from, 0});
    } else if (edge->kind == JR_EDGE_REQUESTS_HOLD) {
        const uint64_t delay =
            capacity_for(run, edge->to) != 0 ? run->graph->holds.items[edge->to].entry_delay : 0;
        run->holds[edge->to].requested_by = from;
        schedule(run, run->now + edge->delay + delay, HOLD_IS_REQUESTED, edge->to);
    } else {
        run->holds[edge->to].ended_by = from;
        run->holds[edge->to].state |= HOLD_HAS_ENDED;
        if (run->holds[edge->to].state & HOLD_IS_GRANTED)
            end_hold(run, edge->to);
    }
}

static uint64_t length_of(const struct run *run, const struct jr_node *node)
{
    if (node->kind == JR_DEMAND_WAIT)
        return 0;
    double share = run->scenario->share_of(run->scenario, node->demand);
    if (node->probe_ns > 0 && !run->scenario->keeps_probes)
        share *= 1 - (double)node->probe_ns / (double)(node[1].time - node->time);
    return share == 1 ? node->length : (uint64_t)((double)node->length * share + 0.5);
}

static void advance_clock(const struct run *run, struct host *host)
{
    if (host->clock.working > 1)
        run->result->overlap_ns[host - run->hosts] +=
            (run->now - host->clock.time) * (host->clock.working - 1);
    jr_cpu_clock_advance(&host->clock, run->now);
}

/* Goes on along the piece for as long as no time passes. */
static void pass_node(struct run *run, uint32_t number)
{
    for (;; number++) {
        const struct jr_node *node = &run->graph->nodes.items[number];
        for (uint32_t edge = node->first_edge; edge < node[1].first_edge; edge++)
            follow_edge(run, number, &run->graph->edges.items[edge]);
        if (node->demand == NULL)
            return;
        const uint64_t length = length_of(run, node);
        if (length > 0 && node->kind == JR_DEMAND_WORK) {
            struct host *host = &run->hosts[node->host];
            advance_clock(run, host);
            host->clock.working++;
            jr_graph_check(run->graph,
                           jr_heap_push(&host->work, host->clock.work + length, number));
            return;
        }
        if (!supply(run, number + 1, (struct jr_simulated_node){run->now + length, number, 0}))
            return;
        if (run->result->nodes[number + 1].time > run->now) {
            schedule(run, run->result->nodes[number + 1].time, NODE_IS_DUE, number + 1);
            return;
        }
    }
}

static void end_work(struct run *run, struct host *host)
{
    advance_clock(run, host);
    host->clock.working--;
    const uint32_t done = (uint32_t)jr_heap_pop(&host->work).value;
    if (!supply(run, done + 1, (struct jr_simulated_node){run->now, done, 0}))
        return;
    if (run->result->nodes[done + 1].time > run->now)
        schedule(run, run->result->nodes[done + 1].time, NODE_IS_DUE, done + 1);
    else
        pass_node(run, done + 1);
}

/* The result is false once nothing is left to happen. */
static bool advance(struct run *run)
{
    struct host *soonest = NULL;
    uint64_t time = run->agenda.count > 0 ? run->agenda.items[0].key : UINT64_MAX;
    for (struct host *host = run->hosts; host < run->hosts + run->graph->hosts.count; host++) {
        const uint64_t done = host->work.count > 0
                                  ? jr_cpu_clock_time_of(&host->clock, host->work.items[0].key)
                                  : UINT64_MAX;
        if (done <= time && done != UINT64_MAX) {
            soonest = host;
            time = done;
        }
    }
    if (time == UINT64_MAX)
        return false;
    run->now = JR_MAX(run->now, time);
    if (soonest != NULL) {
        end_work(run, soonest);
        return true;
    }
    const uint64_t entry = jr_heap_pop(&run->agenda).value;
    static void (*const handlers[])(struct run *, uint32_t) = {pass_node, request, release, offer};
    handlers[entry >> 32](run, (uint32_t)entry);
    return true;
}

/* Lists the nodes that still wait, by their recorded times, which never have a cycle. */
static void list_stuck_nodes(const struct run *run, jr_heap *stuck)
{
    for (uint32_t node = 1; node + 1 < run->graph->nodes.count; node++)
        if (run->inputs[node] != UINT32_MAX)
            jr_graph_check(run->graph,
                           jr_heap_push(stuck, run->graph->nodes.items[node].time, node));
}

static void force(struct run *run, uint32_t node, const struct jr_map *holds_by_start)
{
    const uint64_t place = jr_map_get(holds_by_start, node);
    if (place != 0 &&
        (run->holds[place - 1].state & (HOLD_IS_WANTED | HOLD_IS_GRANTED)) == HOLD_IS_WANTED) {
        run->holds[place - 1].state |= HOLD_SKIPS_QUEUE;
        run->forced++;
        grant(run, (uint32_t)place - 1, false);
    }
    run->inputs[node] = run->inputs[node] == UINT32_MAX ? UINT32_MAX : 1;
    supply_later(run, node, (struct jr_simulated_node){run->now, 0, 0});
}

static void break_deadlocks(struct run *run)
{
    jr_heap stuck = {0};
    struct jr_map holds_by_start = {0};
    list_stuck_nodes(run, &stuck);
    run->result->broke_deadlock |= stuck.count > 0;
    for (uint32_t i = 0; i < run->graph->holds.count && stuck.count > 0; i++)
        if (!(run->holds[i].state & HOLD_IS_GRANTED))
            jr_graph_check(run->graph, jr_map_set(&holds_by_start,
                                                  run->graph->holds.items[i].start_node, i + 1));
    while (stuck.count > 0 && !jr_failed(run->graph->error)) {
        force(run, (uint32_t)jr_heap_pop(&stuck).value, &holds_by_start);
        while (advance(run) && !jr_failed(run->graph->error))
            continue;
    }
    free(stuck.items);
    jr_map_free(&holds_by_start);
}

static void run_once(struct run *run)
{
    const struct jr_graph *graph = run->graph;
    memset(run->result->overlap_ns, 0, graph->hosts.count * sizeof *run->result->overlap_ns);
    memset(run->result->nodes, 0, graph->nodes.count * sizeof *run->result->nodes);
    for (size_t i = 0; i < graph->nodes.count; i++)
        run->inputs[i] = graph->nodes.items[i].inputs;
    for (size_t i = 0; i < graph->holds.count; i++)
        run->holds[i].state &= HOLD_SKIPS_QUEUE;
    for (size_t i = 0; i < graph->resources.count; i++)
        run->resources[i].queue.count = run->resources[i].holds = 0;
    for (size_t i = 0; i < graph->hosts.count; i++)
        run->hosts[i].clock = (struct jr_cpu_clock){.cpus = graph->hosts.items[i].cpus};
    run->now = run->forced = 0;
    pass_node(run, 0);
    while (advance(run) && !jr_failed(graph->error))
        continue;
    break_deadlocks(run);
}

bool jr_simulate(struct jr_simulation *simulation, const struct jr_graph *graph,
                 struct jr_scenario *scenario)
{
    *simulation = (struct jr_simulation){calloc(graph->nodes.count, sizeof *simulation->nodes),
                                         calloc(graph->resources.count, sizeof(uint32_t)),
                                         calloc(graph->hosts.count + 1, sizeof(uint64_t)), false};
    struct run run = {simulation,
                      graph,
                      scenario,
                      .inputs = calloc(graph->nodes.count, sizeof *run.inputs),
                      .holds = calloc(graph->holds.count + 1, sizeof *run.holds),
                      .resources = calloc(graph->resources.count, sizeof *run.resources),
                      .hosts = calloc(graph->hosts.count + 1, sizeof *run.hosts)};
    if (simulation->nodes == NULL || simulation->most_holds == NULL ||
        simulation->overlap_ns == NULL || run.inputs == NULL || run.holds == NULL ||
        run.resources == NULL || run.hosts == NULL)
        jr_fail_memory(graph->error);
    else
        for (size_t runs = 0; runs < MOST_RUNS && (runs == 0 || run.forced > 0); runs++)
            run_once(&run);
    for (size_t i = 0; i < graph->resources.count && run.resources != NULL; i++)
        free(run.resources[i].queue.items);
    for (size_t i = 0; i < graph->hosts.count && run.hosts != NULL; i++)
        free(run.hosts[i].work.items);
    free(run.inputs);
    free(run.holds);
    free(run.resources);
    free(run.hosts);
    free(run.agenda.items);
    return !jr_failed(graph->error);
}

void jr_simulation_free(struct jr_simulation *simulation)
{
    free(simulation->nodes);
    free(simulation->most_holds);
    free(simulation->overlap_ns);
    *simulation = (struct jr_simulation){0};
}
