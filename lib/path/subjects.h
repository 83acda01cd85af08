/* Finds what there is to explain: the slowest calls or spans of a name, or whole threads. */
#ifndef JR_PATH_SUBJECTS_H
#define JR_PATH_SUBJECTS_H

#include "path/history.h"

typedef JR_ARRAY(struct jr_subject) jr_subjects;

/* Both lists have the slowest first, in the order of the report `slowest`. */
struct jr_ranking {
    uint64_t count;
    jr_subjects slowest;
    /* All of them, or an even sample of JR_LEAST_SAMPLED or more. These have no values. */
    jr_subjects sample;
    struct jr_history history; /* for finding their paths */
};

enum {
    JR_LEAST_SAMPLED = 10000
};

/* Whether CLASS::METHOD, a method as reports print it, or PROVIDER:PROBE names anything. */
bool jr_glob_names_a_call(const struct jr_catalogue *catalogue, const char *glob);

/* Whether a NULL glob, below, would find anything. */
bool jr_has_whole_thread(const struct jr_catalogue *catalogue,
                         const struct jr_selection *selection);

/*
 * Keeps the `wanted` slowest of the calls and spans that match, in the selected threads and window.
 * A NULL glob stands for whole threads: those selected by name, or else each JVM's main thread.
 */
bool jr_ranking_find(struct jr_ranking *ranking, const char *glob, size_t wanted,
                     struct jr_trace *trace, const struct jr_selection *selection,
                     struct jr_error *error);
void jr_ranking_free(struct jr_ranking *ranking);

#endif
