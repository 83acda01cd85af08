/* A trace as a Pajé timeline. */
#ifndef JR_PAJE_PAJE_H
#define JR_PAJE_PAJE_H

#include "output/output.h"
#include "replay/replay.h"

enum jr_paje_view {
    JR_VIEW_THREADS,
    JR_VIEW_OBJECTS,
    JR_VIEW_CLASSES,
    JR_VIEW_CARRIERS,
};

struct jr_paje_options {
    enum jr_paje_view view;
    /* Times count from the window's start instead of the trace's. */
    bool rebase;
    /* Zero for all. Otherwise the trace is replayed again, so it must be rewindable. */
    uint64_t max_states;
    /* With max_states: how many threads, objects or carriers may be drawn. */
    uint64_t max_subjects;
};

struct jr_paje_share {
    uint64_t drawn, of;
};

struct jr_paje_tally {
    struct jr_paje_share states, arrows;
    struct jr_paje_share points;   /* instants, and the values of variables */
    struct jr_paje_share subjects; /* threads, objects or carriers */
    uint64_t shortest_state;       /* of those drawn; with max_states only */
};

/* Fails the output's error. */
bool jr_paje_write(struct jr_trace *trace, struct jr_selection *selection,
                   const struct jr_paje_options *options, struct jr_output *output,
                   struct jr_paje_tally *tally);

#endif
