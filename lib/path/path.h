/*
 * Critical paths: what an execution was really waiting for, from its start to its end. Where it
 * waited, the path goes on in the thread that ended the wait. docs/explain.md has the rules.
 */
#ifndef JR_PATH_PATH_H
#define JR_PATH_PATH_H

#include "analysis/execution.h"
#include "path/history.h"
#include "path/step.h"

/* Fill in the first part, and zero the rest. */
struct jr_paths {
    const struct jr_execution *executions;
    size_t count;
    /*
     * Calls shorter than this part of their execution are gathered into steps of that length, each
     * named after the method that ran at its end. Zero stands for JR_USUAL_RESOLUTION.
     */
    uint32_t resolution;
    const struct jr_history *earlier; /* from an earlier replay, or NULL */
    /*
     * If this is set, it gets each step, and `steps` stays NULL. They come in no order, and like
     * ones may be summed.
     */
    void (*take_step)(struct jr_paths *paths, size_t execution, const struct jr_step *step);
    /* If this is set, `count` is cut to as many as have about so many segments in all. */
    size_t most_segments;

    jr_steps *steps;           /* by execution */
    jr_links links;            /* of all the paths */
    struct jr_history history; /* of the executions' times */
};

enum {
    JR_USUAL_RESOLUTION = 10000
};

/*
 * Replays the trace once or twice, from the first execution to the last, so it must be rewindable.
 * Of the selection only the methods count: they are those that may name a step.
 */
bool jr_paths_find(struct jr_paths *paths, struct jr_trace *trace,
                   const struct jr_selection *selection, struct jr_error *error);
void jr_paths_free(struct jr_paths *paths);

/* The step's action as tables show it: in a pool's queue, its object is the executor. */
static inline struct jr_action jr_step_action(const struct jr_paths *paths,
                                              const struct jr_step *step)
{
    const struct jr_link *link = &paths->links.items[step->link];
    struct jr_action action = step->action;
    if (link->via == JR_VIA_QUEUE) {
        action.lock = 0;
        action.object = link->wait.object;
    }
    return action;
}

/*
 * A path as a picture needs it: only which thread it is in, and when. If it changes threads over a
 * thousand times, the parts too short to see are joined to the one before. False without memory.
 */
bool jr_path_outline(jr_intervals *outline, const struct jr_paths *paths, size_t execution);

#endif
