/*
 * Critical paths: what a call was really waiting for, from its start to its end. Where it waited,
 * the path goes on in the thread that ended the wait. docs/explain.md has the rules.
 */
#ifndef JR_PATH_PATH_H
#define JR_PATH_PATH_H

#include "path/history.h"

/* In time order. They tile the subject's time, and none is empty. */
typedef JR_ARRAY(struct jr_step) jr_steps;

/* Fill in the first part, and zero the rest. */
struct jr_paths {
    const struct jr_subject *subjects;
    size_t count;
    /*
     * Calls shorter than this part of their subject are gathered into steps of that length, each
     * named after the method that ran at its end. Zero stands for JR_USUAL_RESOLUTION.
     */
    uint32_t resolution;
    const struct jr_history *history; /* from an earlier replay, or NULL */
    /* If set, it gets each step, in no order, and `steps` stays NULL. */
    void (*take_step)(struct jr_paths *paths, size_t subject, const struct jr_step *step);

    jr_steps *steps; /* by subject */
    jr_links links;  /* of all the paths */
    /* Of any thread, during the subjects: see SKIPPED_STACKS. */
    uint64_t missing_stacks, inferred_stacks;
};

enum {
    JR_USUAL_RESOLUTION = 10000
};

/*
 * Replays the trace once or twice, from the first subject to the last, so it must be rewindable. Of
 * the selection only the methods count: they are those that may name a step.
 */
bool jr_paths_find(struct jr_paths *paths, struct jr_trace *trace,
                   const struct jr_selection *selection, struct jr_error *error);
void jr_paths_free(struct jr_paths *paths);

#endif
