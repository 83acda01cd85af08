#include "gains/cpus.h"

#include "base/heap.h"
#include "gains/rules.h"

/* The result is zero if the trace does not say. */
static uint32_t cpus_of(const struct jr_catalogue *catalogue, uint32_t jvm)
{
    for (size_t i = 0; i < catalogue->remarks.count; i++)
        if (catalogue->remarks.items[i].kind == JR_REMARK_CPUS &&
            catalogue->remarks.items[i].jvm == jvm)
            return (uint32_t)JR_MIN(catalogue->remarks.items[i].count, UINT16_MAX);
    return 0;
}

/* JVMs share CPUs if they share a boot. */
static uint16_t host_of(struct jr_graph *graph, struct jr_map *hosts, uint32_t jvm)
{
    const struct jr_jvm *entry = &graph->catalogue->jvms.items[jvm];
    const uint32_t cpus = cpus_of(graph->catalogue, jvm);
    const uint64_t key = jr_map_pair(entry->host, entry->boot);
    uint64_t place = jr_map_get(hosts, key);
    if (place == 0 && graph->hosts.count <= UINT16_MAX) {
        place = graph->hosts.count + 1;
        if (!JR_PUSH(graph->hosts, (struct jr_host){0}) || !jr_map_set(hosts, key, place))
            return jr_fail_memory(graph->error);
    }
    place = JR_MAX(place, 1);
    struct jr_host *host = &graph->hosts.items[place - 1];
    host->cpus = JR_MAX(host->cpus, cpus != 0 ? cpus : JR_UNLIMITED);
    return (uint16_t)(place - 1);
}

static void find_hosts(struct jr_graph *graph, jr_heap *next_nodes)
{
    struct jr_map hosts = {0};
    uint16_t *of_jvms = calloc(graph->catalogue->jvms.count, sizeof *of_jvms);
    jr_graph_check(graph, of_jvms != NULL);
    for (uint32_t jvm = 1; jvm < graph->catalogue->jvms.count && of_jvms != NULL; jvm++)
        of_jvms[jvm] = host_of(graph, &hosts, jvm);
    for (uint32_t number = 1;
         number < graph->pieces.count && of_jvms != NULL && !jr_failed(graph->error); number++) {
        const struct jr_piece *piece = &graph->pieces.items[number];
        for (struct jr_node *node = &graph->nodes.items[piece->first_node]; node->demand != NULL;
             node++)
            node->host = of_jvms[graph->catalogue->threads.items[piece->thread].jvm];
        if (piece[-1].thread != piece->thread)
            jr_graph_check(graph, jr_heap_push(next_nodes, piece->start,
                                               jr_map_pair(number, piece->first_node)));
    }
    free(of_jvms);
    jr_map_free(&hosts);
}

static bool is_work(const struct jr_node *node)
{
    return node->demand != NULL && node->kind == JR_DEMAND_WORK;
}

static void pass_node(struct jr_graph *graph, struct jr_cpu_clock *clocks, struct jr_node *node)
{
    if (is_work(node - 1)) {
        struct jr_cpu_clock *clock = &clocks[node[-1].host];
        jr_cpu_clock_advance(clock, node->time);
        clock->working--;
        node[-1].length = clock->work - node[-1].length;
        graph->work_ns += node->time - node[-1].time;
        graph->crowded_ns += node->time - node[-1].time - node[-1].length / JR_WORK_UNIT;
    }
    if (is_work(node)) {
        struct jr_cpu_clock *clock = &clocks[node->host];
        jr_cpu_clock_advance(clock, node->time);
        clock->working++;
        node->length = clock->work;
    }
}

void jr_fit_cpus(struct jr_graph *graph)
{
    /* Each thread's next node, and that node's piece, are in this heap by their time. */
    jr_heap next_nodes = {0};
    find_hosts(graph, &next_nodes);
    struct jr_cpu_clock *clocks = calloc(graph->hosts.count + 1, sizeof *clocks);
    jr_graph_check(graph, clocks != NULL);
    for (size_t i = 0; i < graph->hosts.count && clocks != NULL; i++)
        clocks[i].cpus = graph->hosts.items[i].cpus;
    while (clocks != NULL && next_nodes.count > 0) {
        uint32_t piece = (uint32_t)(next_nodes.items[0].value >> 32);
        const uint32_t number = (uint32_t)next_nodes.items[0].value;
        struct jr_node *node = &graph->nodes.items[number];
        pass_node(graph, clocks, node);
        if (node->demand == NULL &&
            (++piece == graph->pieces.count ||
             graph->pieces.items[piece].thread != graph->pieces.items[piece - 1].thread))
            jr_heap_pop(&next_nodes);
        else
            jr_heap_replace_least(
                &next_nodes, (struct jr_heap_entry){node[1].time, jr_map_pair(piece, number + 1)});
    }
    free(clocks);
    free(next_nodes.items);
}
