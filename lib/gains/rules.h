/* The rules that build a graph from a workload, in the order in which they are applied. */
#ifndef JR_GAINS_RULES_H
#define JR_GAINS_RULES_H

#include "gains/graph.h"

/* This is the time that a prediction is for: a call, a span, a request or a thread's life. */
struct jr_target {
    uint64_t start, end;
    uint32_t thread, end_thread;
    uint64_t request; /* or zero */
    bool lacks_answer;
    /* The rules set these. */
    struct jr_point from, to;
};

/* pieces.c cuts the threads into pieces, and finds the pools that they belong to. */
void jr_find_pieces(struct jr_graph *graph);
/* starts.c links each piece to what let it start, through its pool's queue. */
void jr_link_starts(struct jr_graph *graph);
/* dependencies.c links each wait to what ended it, and each arrow's end to its start. */
void jr_link_waits(struct jr_graph *graph);
/* awaited.c adds the dependencies that did not block, and finds the targets' points. */
void jr_link_awaited(struct jr_graph *graph, struct jr_target *targets, size_t count);
/* locks.c adds the holds of locks, those that were seen and those that stacks imply. */
void jr_hold_locks(struct jr_graph *graph);
/* queues.c finds the pools' sizes, and fits each hold's delays. */
void jr_fit_queues(struct jr_graph *graph);
/* cpus.c takes out of all work the time that the program's other threads had its CPU. */
void jr_fit_cpus(struct jr_graph *graph);

/* This is the instant at which a wait stopped blocking its thread. */
struct jr_point jr_wait_end_point(const struct jr_graph *graph, uint32_t thread,
                                  const struct jr_load_wait *wait);
/* This is the instant of the waker's that a wait depended on. */
struct jr_point jr_waker_point(const struct jr_graph *graph, const struct jr_load_wait *wait);
/* The result is the socket's arrow that brought a request, or NULL if it came from outside. */
const struct jr_load_arrow *jr_arrow_of_request(const struct jr_graph *graph,
                                                const struct jr_load_request *request);

#endif
