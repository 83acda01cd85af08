/* Finds the changes that are worth trying: those that name what a simulated path spent time on. */
#ifndef JR_GAINS_CANDIDATES_H
#define JR_GAINS_CANDIDATES_H

#include "gains/change.h"
#include "gains/rules.h"
#include "gains/simulation.h"

struct jr_candidate {
    enum jr_change_kind kind;
    uint32_t id; /* a method, a statement's name or a resource */
    uint64_t time;
};

struct jr_candidates {
    const struct jr_graph *graph;
    const bool *naming; /* by method, those that may be named */
    JR_ARRAY(struct jr_candidate) list;
    struct jr_map places;
    /* By method, its one caller plus one, or UINT64_MAX if it has several. */
    struct jr_map callers;
};

/* Failures are the graph's. */
void jr_candidates_open(struct jr_candidates *candidates, const struct jr_graph *graph,
                        const bool *naming);
void jr_candidates_clear(struct jr_candidates *candidates);
void jr_candidates_free(struct jr_candidates *candidates);

/* Adds what the target's end waited for, step by step, in a simulation. */
void jr_candidates_add_path(struct jr_candidates *candidates,
                            const struct jr_simulation *simulation, const struct jr_target *target);
/* Adds all that any thread spent time on. */
void jr_candidates_add_all(struct jr_candidates *candidates);
/* Puts those with the most time first. Nothing may be added after that. */
void jr_candidates_sort(struct jr_candidates *candidates);

/* The change removes the candidate, or doubles a pool. The caller frees its glob. */
struct jr_change jr_change_for(const struct jr_graph *graph, const struct jr_candidate *candidate);

#endif
