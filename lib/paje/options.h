/* What a Pajé timeline is to show, and how much of that it did show. */
#ifndef JR_PAJE_OPTIONS_H
#define JR_PAJE_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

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

struct jr_paje_count {
    uint64_t drawn, of;
};

struct jr_paje_counts {
    struct jr_paje_count states, arrows;
    struct jr_paje_count points;   /* instants, and the values of variables */
    struct jr_paje_count subjects; /* threads, objects or carriers */
    uint64_t shortest_state;       /* of those drawn; with max_states only */
};

#endif
