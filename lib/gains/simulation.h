/* Runs a graph forwards in time, with some demands shortened and some resources changed. */
#ifndef JR_GAINS_SIMULATION_H
#define JR_GAINS_SIMULATION_H

#include "gains/graph.h"

/* This is what the changes come to for one graph. */
struct jr_scenario {
    /* The result is the share of a demand that is left. */
    double (*share_of)(struct jr_scenario *scenario, const struct jr_demand *demand);
    /* By resource, the number of holds at once. Zero takes the resource and its delays away. */
    const uint32_t *capacities;
    bool keeps_probes;
};

struct jr_simulated_node {
    uint64_t time;
    /* This node came last of those that it waited for; through `hold`, plus one, if that is set. */
    uint32_t cause, hold;
};

struct jr_simulation {
    struct jr_simulated_node *nodes;
    uint32_t *most_holds; /* by resource */
    uint64_t *overlap_ns; /* by host, the time of all but one of the threads that work at once */
    /* The new order had threads wait for each other, and the simulation let some go on. */
    bool broke_deadlock;
};

/* Free the simulation even after a failure, which the graph's error has. */
bool jr_simulate(struct jr_simulation *simulation, const struct jr_graph *graph,
                 struct jr_scenario *scenario);
void jr_simulation_free(struct jr_simulation *simulation);

#endif
