#include "gains/graph.h"

struct jr_point jr_point_from(const struct jr_graph *graph, uint32_t thread, uint64_t time)
{
    if (thread == 0 || thread + 1U >= graph->first_pieces.count)
        return (struct jr_point){time, 0, false};
    const uint32_t first = graph->first_pieces.items[thread];
    const size_t begun =
        jr_count_until(graph->pieces.items + first, graph->first_pieces.items[thread + 1] - first,
                       sizeof *graph->pieces.items, time);
    return (struct jr_point){time, begun > 0 ? first + (uint32_t)begun - 1 : 0, false};
}

struct jr_point jr_point_at(const struct jr_graph *graph, uint32_t thread, uint64_t time)
{
    struct jr_point point = jr_point_from(graph, thread, time);
    if (point.piece != 0 && graph->pieces.items[point.piece - 1].thread == thread &&
        graph->pieces.items[point.piece - 1].end == time)
        point.piece--;
    return point;
}

void jr_graph_cut(struct jr_graph *graph, struct jr_point point)
{
    const struct jr_piece *piece = &graph->pieces.items[point.piece];
    const bool is_an_end = point.time == piece->start || point.time == piece->end;
    if (jr_is_within_piece(graph, point) && (point.is_second || !is_an_end))
        jr_graph_check(graph, JR_PUSH(graph->cuts, point));
}

void jr_graph_link(struct jr_graph *graph, struct jr_point from, struct jr_point to, uint64_t delay)
{
    /* A piece's own order needs no link, and one against it would never be met. */
    if (!jr_is_within_piece(graph, to) || from.piece == to.piece || from.time > to.time)
        return;
    jr_graph_cut(graph, from);
    jr_graph_cut(graph, to);
    jr_graph_check(graph, JR_PUSH(graph->links, (struct jr_link_request){from, to, delay}));
}

void jr_graph_wait(struct jr_graph *graph, uint64_t start, struct jr_point end)
{
    if (!jr_is_within_piece(graph, end))
        return;
    const struct jr_point from = {JR_MAX(start, graph->pieces.items[end.piece].start), end.piece,
                                  false};
    jr_graph_cut(graph, from);
    jr_graph_cut(graph, end);
    jr_graph_check(graph, JR_PUSH(graph->waits, (struct jr_link_request){from, end, 0}));
}

uint32_t jr_graph_add_resource(struct jr_graph *graph, struct jr_resource resource)
{
    if (JR_EXTEND(graph->resources, 1) && JR_PUSH(graph->resources, resource))
        return (uint32_t)graph->resources.count - 1;
    jr_fail_memory(graph->error);
    return 0;
}

static int compare_points(const void *left, const void *right)
{
    const struct jr_point *a = left;
    const struct jr_point *b = right;
    if (a->piece != b->piece)
        return jr_compare(a->piece, b->piece);
    return a->time != b->time ? jr_compare(a->time, b->time)
                              : jr_compare(a->is_second, b->is_second);
}

static void add_node(struct jr_graph *graph, const struct jr_piece *piece, uint64_t time,
                     bool is_second)
{
    if (graph->nodes.count > piece->first_node) {
        const struct jr_node *last = &graph->nodes.items[graph->nodes.count - 1];
        if (last->time == time && (last->is_second || !is_second))
            return;
    }
    jr_graph_check(graph,
                   JR_PUSH(graph->nodes, (struct jr_node){.time = time, .is_second = is_second}));
}

/* Gives each node but the piece's last its part of a demand. */
static void deal_demands(struct jr_graph *graph, const struct jr_piece *piece,
                         const struct jr_thread_load *load, size_t demand)
{
    for (size_t i = piece->first_node; i + 1 < graph->nodes.count; i++) {
        struct jr_node *node = &graph->nodes.items[i];
        while (demand + 1 < load->demands.count &&
               load->demands.items[demand + 1].start <= node->time)
            demand++;
        node->demand = &load->demands.items[demand];
        node->length = node[1].time - node->time;
        node->kind = node->length > 0 ? (uint8_t)node->demand->kind : JR_DEMAND_WAIT;
        if (node->demand->probe_ns > 0 && node->length > 0)
            node->probe_ns =
                (uint32_t)((double)node->demand->probe_ns * (double)node->length /
                           (double)(jr_demand_end(load, demand) - node->demand->start));
        node[1].inputs = 1;
    }
}

static const struct jr_point *add_nodes(struct jr_graph *graph, uint32_t number,
                                        const struct jr_point *cut)
{
    const struct jr_point *cuts_end = JR_END(graph->cuts);
    struct jr_piece *piece = &graph->pieces.items[number];
    const struct jr_thread_load *load = jr_load_of(graph->workload, piece->thread);
    const size_t first_demand = JR_COUNT_UNTIL(load->demands, piece->start) - 1;
    piece->first_node = (uint32_t)graph->nodes.count;
    add_node(graph, piece, piece->start, false);
    for (size_t demand = first_demand + 1;;) {
        const uint64_t next = JR_MIN(jr_demand_end(load, demand - 1), piece->end);
        if (cut < cuts_end && cut->piece == number && cut->time <= next) {
            add_node(graph, piece, cut->time, false);
            add_node(graph, piece, cut->time, cut->is_second);
            cut++;
            continue;
        }
        add_node(graph, piece, next, false);
        if (next == piece->end)
            break;
        demand++;
    }
    deal_demands(graph, piece, load, first_demand);
    return cut;
}

uint32_t jr_graph_node(const struct jr_graph *graph, struct jr_point point)
{
    if (point.piece == 0)
        return 0;
    const uint32_t first = graph->pieces.items[point.piece].first_node;
    const size_t end = point.piece + 1U < graph->pieces.count
                           ? graph->pieces.items[point.piece + 1].first_node
                           : graph->nodes.count - 1;
    const uint32_t node = first - 1 +
                          (uint32_t)jr_count_until(graph->nodes.items + first, end - first,
                                                   sizeof *graph->nodes.items, point.time);
    const struct jr_node *found = &graph->nodes.items[node];
    return node - (found->is_second && !point.is_second && found->time == point.time);
}

/* Work within a wait has no time of its own in a simulation, so it must take no CPU from others. */
static void mark_waits(struct jr_graph *graph)
{
    for (size_t i = 0; i < graph->waits.count; i++) {
        const struct jr_node *end =
            &graph->nodes.items[jr_graph_node(graph, graph->waits.items[i].to)];
        for (struct jr_node *node =
                 &graph->nodes.items[jr_graph_node(graph, graph->waits.items[i].from)];
             node < end; node++)
            if (node->kind != JR_DEMAND_WAIT)
                node->kind =
                    node->demand->kind == JR_DEMAND_WORK ? JR_DEMAND_DELAY : JR_DEMAND_WAIT;
    }
}

struct loose_edge {
    uint32_t from;
    struct jr_edge edge;
};

/* A point between pieces has no node, so the edge starts earlier and is longer. */
static struct loose_edge edge_from(const struct jr_graph *graph, struct jr_point point,
                                   struct jr_edge edge)
{
    const uint32_t from = jr_graph_node(graph, point);
    edge.delay += point.time - graph->nodes.items[from].time;
    return (struct loose_edge){from, edge};
}

/* Sorts the edges by the node that they leave, by counting. */
static void store_edges(struct jr_graph *graph, const struct loose_edge *loose, size_t count)
{
    struct jr_node *nodes = graph->nodes.items;
    for (size_t i = 0; i < count; i++)
        nodes[loose[i].from].first_edge++;
    for (size_t i = 1; i < graph->nodes.count; i++)
        nodes[i].first_edge += nodes[i - 1].first_edge;
    for (size_t i = count; i-- > 0;)
        graph->edges.items[--nodes[loose[i].from].first_edge] = loose[i].edge;
}

static void add_edges(struct jr_graph *graph)
{
    const size_t count = graph->links.count + 2 * graph->holds.count;
    struct loose_edge *loose = calloc(count + 1, sizeof *loose);
    if (loose == NULL || !JR_EXTEND(graph->edges, count)) {
        free(loose);
        jr_fail_memory(graph->error);
        return;
    }
    struct loose_edge *next = loose;
    for (size_t i = 0; i < graph->links.count; i++) {
        const struct jr_link_request *link = &graph->links.items[i];
        const uint32_t to = jr_graph_node(graph, link->to);
        graph->nodes.items[to].inputs++;
        *next++ = edge_from(graph, link->from, (struct jr_edge){link->delay, to, JR_EDGE_TO_NODE});
    }
    for (uint32_t i = 0; i < graph->holds.count; i++) {
        struct jr_hold *hold = &graph->holds.items[i];
        hold->start_node = jr_graph_node(graph, hold->start);
        graph->nodes.items[hold->start_node].inputs++;
        *next++ = edge_from(
            graph, hold->request,
            (struct jr_edge){hold->requested_at - hold->request.time, i, JR_EDGE_REQUESTS_HOLD});
        *next++ = edge_from(graph, hold->end, (struct jr_edge){0, i, JR_EDGE_ENDS_HOLD});
    }
    store_edges(graph, loose, count);
    free(loose);
}

static void free_requests(struct jr_graph *graph)
{
    free(graph->links.items);
    free(graph->waits.items);
    free(graph->cuts.items);
    graph->links.items = graph->waits.items = NULL;
    graph->cuts.items = NULL;
    graph->links.count = graph->waits.count = graph->cuts.count = 0;
}

void jr_graph_connect(struct jr_graph *graph)
{
    for (size_t i = 0; i < graph->holds.count; i++) {
        jr_graph_cut(graph, graph->holds.items[i].request);
        jr_graph_cut(graph, graph->holds.items[i].start);
        jr_graph_cut(graph, graph->holds.items[i].end);
    }
    if (graph->cuts.count > 0)
        qsort(graph->cuts.items, graph->cuts.count, sizeof *graph->cuts.items, compare_points);
    jr_graph_check(graph, JR_EXTEND(graph->nodes, 1) && JR_RESERVE(graph->cuts, 1));
    const struct jr_point *cut = graph->cuts.items;
    for (uint32_t piece = 1; piece < graph->pieces.count && !jr_failed(graph->error); piece++)
        cut = add_nodes(graph, piece, cut);
    jr_graph_check(graph, JR_PUSH(graph->nodes, (struct jr_node){0}));
    if (!jr_failed(graph->error)) {
        mark_waits(graph);
        add_edges(graph);
    }
    free_requests(graph);
}

void jr_graph_free(struct jr_graph *graph)
{
    free_requests(graph);
    free(graph->stops.items);
    free(graph->pieces.items);
    free(graph->first_pieces.items);
    free(graph->resources.items);
    free(graph->holds.items);
    free(graph->hosts.items);
    free(graph->nodes.items);
    free(graph->edges.items);
}
