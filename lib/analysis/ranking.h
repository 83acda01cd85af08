/* Chooses and ranks the executions that reports list, pictures mark and paths explain. */
#ifndef JR_ANALYSIS_RANKING_H
#define JR_ANALYSIS_RANKING_H

#include "analysis/execution.h"
#include "base/top.h"

enum jr_choice {
    JR_CHOOSE_CALLS,
    JR_CHOOSE_CALLS_WITH_VALUES,
    /* These are the calls and spans that the glob names. */
    JR_CHOOSE_NAMED,
    /* These are the requests whose route, path or trace id the glob matches. */
    JR_CHOOSE_REQUESTS,
    /* These are the threads that were selected by name, or else each JVM's main thread. */
    JR_CHOOSE_THREADS,
    /*
     * These are what best stands for the program's units of work: its requests, or else its spans,
     * or else its calls that have values, or else the calls that neither mostly wait for work nor
     * repeat their caller.
     */
    JR_CHOOSE_NOTABLE,
};

enum {
    JR_LEAST_SAMPLED = 10000
};

typedef JR_ARRAY(struct jr_execution) jr_executions;

struct jr_ranking_options {
    enum jr_choice choice;
    size_t wanted;
    const char *glob;
    /* Whether to count them all, and to keep a sample. */
    bool keeps_sample;
    /* Whether a call that makes a large part of the trace's calls is not notable. */
    bool skips_phases;
};

struct jr_ranking {
    struct jr_sink sink;
    /* Both lists have the slowest first, once the ranking is finished. */
    jr_executions slowest;
    /* This has all of them, or an even sample of JR_LEAST_SAMPLED or more, without values. */
    jr_executions sample;
    /* The sample and `count` leave out the nested ones, which have only their ranks. */
    uint64_t count, nested_count;
    /* With JR_CHOOSE_REQUESTS, these are the names of all routes, whether they match or not. */
    JR_ARRAY(uint32_t) routes;

    /* The rest is private. */
    struct jr_ranking_options options;
    const struct jr_catalogue *catalogue;
    const struct jr_selection *selection;
    struct jr_error *error;
    struct jr_top top;
    bool *methods, *probes;      /* by id, those that match */
    struct jr_map route_matches; /* by name: one more than whether it does */
    struct jr_map nested;        /* by address, the open requests that are nested */
    uint64_t shortest_kept;
    uint64_t sample_mask; /* the sample has those whose hash has none of these bits */
    uint32_t tier;        /* of the notable executions so far */
};

/*
 * Makes `ranking->sink` ready for a replay of the selection, which JR_CHOOSE_THREADS does without.
 * Free the ranking even if this fails.
 */
bool jr_ranking_open(struct jr_ranking *ranking, struct jr_ranking_options options,
                     const struct jr_catalogue *catalogue, const struct jr_selection *selection,
                     struct jr_error *error);
void jr_ranking_finish(struct jr_ranking *ranking);
void jr_ranking_free(struct jr_ranking *ranking);

/* The first rank after `rank` whose execution is not nested, or zero if `slowest` has none. */
size_t jr_ranking_next_outer(const struct jr_ranking *ranking, size_t rank);

struct jr_call_totals {
    uint64_t count, total_ns;
};

/*
 * The one notable execution that is most worth explaining, or NULL, in place of finishing. Of plain
 * calls it is the one furthest above its method's mean, which `totals_of` has to give.
 */
const struct jr_execution *jr_ranking_outlier(struct jr_ranking *ranking,
                                              struct jr_call_totals (*totals_of)(const void *,
                                                                                 uint32_t method),
                                              const void *context);

/* The choice under which jr_execution_glob names the execution. */
static inline enum jr_choice jr_choice_of(const struct jr_execution *execution)
{
    return execution->kind == JR_EXECUTION_THREAD    ? JR_CHOOSE_THREADS
           : execution->kind == JR_EXECUTION_REQUEST ? JR_CHOOSE_REQUESTS
                                                     : JR_CHOOSE_NAMED;
}

/* The selected part of a thread's life; its duration is zero if there is none. */
struct jr_execution jr_thread_execution(const struct jr_catalogue *catalogue,
                                        const struct jr_selection *selection, uint32_t id);

/* Whether JR_CHOOSE_THREADS would find anything. */
bool jr_has_whole_thread(const struct jr_catalogue *catalogue,
                         const struct jr_selection *selection);

#endif
