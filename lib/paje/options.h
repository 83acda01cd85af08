/* What a Pajé timeline is to show, and how much of that it did show. */
#ifndef JR_PAJE_OPTIONS_H
#define JR_PAJE_OPTIONS_H

#include "analysis/ranking.h"

#include <stdbool.h>
#include <stdint.h>

enum jr_paje_view {
    JR_VIEW_THREADS,
    JR_VIEW_OBJECTS,
    JR_VIEW_CLASSES,
    JR_VIEW_CARRIERS,
};

enum jr_paje_arrows {
    JR_ARROWS_ALL,
    JR_ARROWS_LONG,
    JR_ARROWS_NONE,
};

struct jr_paje_options {
    enum jr_paje_view view;
    /* Times count from the window's start instead of the trace's. */
    bool rebase;
    uint64_t max_states; /* or zero for all */
    /* With max_states: how many threads, objects or carriers may be drawn. */
    uint64_t max_owners;
    enum jr_paje_arrows arrows;
    bool short_names;
    /* Draws only what reads well on one screen, and takes none of the options above. */
    bool fits_screen;
    /* If given, it is called once, as soon as a complete picture is known to be too large for ViTE.
     */
    void (*warn_of_size)(void);
    /* Draws only the critical path of the thread with this Java id in this process. */
    bool has_path;
    uint64_t path_pid, path_thread;
    /* With a glob, the path is that of a request, call or span, and the window becomes its time. */
    struct jr_ranking_options chosen;
};

/* If so, the trace must be rewindable. */
static inline bool jr_paje_reads_twice(const struct jr_paje_options *options)
{
    return options->fits_screen || options->max_states != 0 || options->arrows == JR_ARROWS_LONG ||
           options->has_path;
}

struct jr_paje_count {
    uint64_t drawn, of;
};

struct jr_paje_counts {
    struct jr_paje_count states, arrows;
    struct jr_paje_count points; /* instants, and the values of variables */
    struct jr_paje_count owners; /* threads, objects or carriers */
    uint64_t shortest_state;     /* with max_states, of those drawn; when fitted, of those exact */
};

#endif
