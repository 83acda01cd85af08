/*
 * A workload as a graph. Its nodes are instants of threads, and an edge says that one instant
 * cannot come before another. Pools and locks are resources, which are held between two nodes.
 * Every delay is fitted so that a simulation with no change gives each node its recorded time.
 */
#ifndef JR_GAINS_GRAPH_H
#define JR_GAINS_GRAPH_H

#include "gains/workload.h"

/*
 * A piece is a part of one thread's life that must run in order: a worker's task, an event loop's
 * handling of one socket, or all of any other thread. Piece 0 is the clock on the wall.
 */
struct jr_piece {
    uint64_t start, end;
    uint32_t thread;
    uint32_t parent; /* the piece that started it or handed it over */
    uint32_t pool;   /* a resource, or zero */
    uint32_t first_node;
    bool was_stopped;                /* it seems to have run until it was told to stop */
    const struct jr_load_task *task; /* or NULL */
    const struct jr_load_read *read; /* the one that it begins with, or NULL */
};

/* An instant has a second node where a thread must wait there and the recording shows no wait. */
struct jr_point {
    uint64_t time;
    uint32_t piece;
    bool is_second;
};

struct jr_link_request {
    struct jr_point from, to;
    uint64_t delay;
};

struct jr_node {
    uint64_t time;
    /* The length of the demand up to the next node; for work, what it takes with a CPU to spare. */
    uint64_t length;
    const struct jr_demand *demand; /* NULL at the end of a piece */
    uint32_t first_edge;
    uint32_t inputs; /* the edges, holds and earlier node that it waits for */
    uint32_t probe_ns;
    uint16_t host;
    uint8_t kind; /* enum jr_demand_kind */
    bool is_second;
};

enum jr_edge_kind {
    JR_EDGE_TO_NODE,
    JR_EDGE_REQUESTS_HOLD,
    JR_EDGE_ENDS_HOLD,
};

struct jr_edge {
    uint64_t delay;
    uint32_t to; /* a node or a hold */
    enum jr_edge_kind kind;
};

struct jr_resource {
    uint32_t lock, executor; /* the second is a name */
    uint32_t jvm;
    /* For a pool that never made a task wait, this is JR_UNLIMITED. */
    uint32_t capacity;
    uint32_t threads; /* that a pool was seen to run tasks on */
    uint32_t pollers; /* its other threads */
    bool is_loop;     /* an event loop, which no other thread can relieve */
    bool reuses_threads;
    /* The trace cannot tell where a lock is held without a waiter. */
    bool has_unseen_holds;
    uint64_t waited_ns, held_ns;
};

#define JR_UNLIMITED UINT32_MAX

/* Holds are sorted by resource, and then in the recorded order, which a queue keeps where it can.
 */
struct jr_hold {
    struct jr_point request, start, end;
    uint64_t requested_at;
    uint32_t resource;
    uint32_t start_node;
    /* These are the times from a request to the queue, from there on, and from the end to reuse. */
    uint64_t entry_delay, start_delay, reuse_delay;
};

struct jr_host {
    uint32_t cpus; /* or JR_UNLIMITED, if that is not known */
};

struct jr_graph {
    const struct jr_workload *workload;
    const struct jr_catalogue *catalogue;
    struct jr_error *error;
    JR_ARRAY(struct jr_piece) pieces;       /* by thread, and then in time order */
    JR_ARRAY(uint32_t) first_pieces;        /* by thread, with one more at the end */
    JR_ARRAY(struct jr_resource) resources; /* the first is blank */
    JR_ARRAY(struct jr_hold) holds;
    JR_ARRAY(struct jr_host) hosts;
    JR_ARRAY(struct jr_node) nodes; /* with one more at the end */
    JR_ARRAY(struct jr_edge) edges;
    /* These waits were taken to follow a stop, and so have no link. */
    JR_ARRAY(struct jr_link_request) stops;
    /* Of the time that threads were ready, the program's own threads explain this much. */
    uint64_t work_ns, crowded_ns;

    /* These collect what jr_graph_connect turns into nodes and edges. */
    JR_ARRAY(struct jr_link_request) links;
    JR_ARRAY(struct jr_link_request) waits;
    JR_ARRAY(struct jr_point) cuts;
};

/* Between a thread's pieces, a point belongs to the earlier one. Before them, it is the clock's. */
struct jr_point jr_point_at(const struct jr_graph *graph, uint32_t thread, uint64_t time);
/* Where one piece ends and another begins, the first function takes the earlier, and this the
 * later. */
struct jr_point jr_point_from(const struct jr_graph *graph, uint32_t thread, uint64_t time);

static inline struct jr_point jr_piece_start(const struct jr_graph *graph, uint32_t piece)
{
    return (struct jr_point){graph->pieces.items[piece].start, piece, false};
}

static inline struct jr_point jr_piece_end(const struct jr_graph *graph, uint32_t piece)
{
    return (struct jr_point){graph->pieces.items[piece].end, piece, false};
}

static inline struct jr_point jr_second_point(struct jr_point point)
{
    return (struct jr_point){point.time, point.piece, true};
}

static inline bool jr_is_within_piece(const struct jr_graph *graph, struct jr_point point)
{
    return point.piece != 0 && point.time <= graph->pieces.items[point.piece].end;
}

static inline void jr_graph_check(const struct jr_graph *graph, bool has_memory)
{
    if (!has_memory)
        jr_fail_memory(graph->error);
}

/* `to` comes `delay` after `from`, or later. A link to a point between pieces is dropped. */
void jr_graph_link(struct jr_graph *graph, struct jr_point from, struct jr_point to,
                   uint64_t delay);
/* The thread's blocked time from `start` until `end` is a wait for what is linked to `end`. */
void jr_graph_wait(struct jr_graph *graph, uint64_t start, struct jr_point end);
/* Makes sure that the point has a node. */
void jr_graph_cut(struct jr_graph *graph, struct jr_point point);
/* The result is zero when out of memory. */
uint32_t jr_graph_add_resource(struct jr_graph *graph, struct jr_resource resource);

/* Makes the nodes and edges, once all links and holds have been added. */
void jr_graph_connect(struct jr_graph *graph);
/* After that, this is the last node at or before a point. */
uint32_t jr_graph_node(const struct jr_graph *graph, struct jr_point point);

void jr_graph_free(struct jr_graph *graph);

#endif
