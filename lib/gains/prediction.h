/* Predicts how long some executions would take after a change to the program. */
#ifndef JR_GAINS_PREDICTION_H
#define JR_GAINS_PREDICTION_H

#include "analysis/execution.h"
#include "gains/candidates.h"
#include "gains/doubts.h"

/* A prediction is of the p99 of the executions, which for a single one is its own time. */
struct jr_prediction_options {
    const struct jr_execution *executions;
    size_t count;
    /* If they are only a sample, this is the p99 of all; otherwise it is zero. */
    uint64_t measured_ns;
    const bool *naming; /* by method, those that a suggested change may name */
    size_t most_demands;
};

enum {
    /* An answer that nobody asked for stays small; one that was asked for may take some 3 GB. */
    JR_FEW_DEMANDS = 150000,
    JR_MOST_DEMANDS = 20000000,
};

struct jr_predictor {
    struct jr_workload workload;
    struct jr_graph graph;
    JR_ARRAY(struct jr_target) targets;
    struct jr_simulation baseline;
    /* The probes' cost stays in where taking it out would change who gets a lock first. */
    bool keeps_probes;
    struct jr_candidates candidates;
    uint64_t measured_ns, baseline_ns;
    uint32_t doubts;
};

struct jr_prediction {
    char *change;
    uint64_t predicted_ns;
    uint32_t doubts; /* of enum jr_doubt */
    /* These two changes gain far more together than apart. */
    bool is_pair;
    uint64_t apart_ns; /* the sum of a pair's gains apart */
    /* If it was suggested, this is what the change names. */
    struct jr_candidate candidate;
};

typedef JR_ARRAY(struct jr_prediction) jr_predictions;

/* Reads the trace again, which has to be rewindable. Close the predictor even after a failure. */
bool jr_predictor_open(struct jr_predictor *predictor, struct jr_trace *trace,
                       struct jr_prediction_options options, struct jr_error *error);
void jr_predictor_close(struct jr_predictor *predictor);

/*
 * Adds one prediction, for all the changes together. A change that names nothing fails with
 * JR_ERROR_USAGE. With `finds_path`, the predictor's candidates become those of the new path.
 */
bool jr_predict(struct jr_predictor *predictor, const struct jr_change *changes, size_t count,
                bool finds_path, jr_predictions *predictions);

/* Adds the changes that are most worth making, the largest gain first. */
bool jr_find_gains(struct jr_predictor *predictor, jr_predictions *predictions);

/* Makes the predictor's candidates those of the recorded path. */
void jr_find_recorded_path(struct jr_predictor *predictor);

void jr_predictions_free(jr_predictions *predictions);

static inline uint64_t jr_gain_of(const struct jr_predictor *predictor,
                                  const struct jr_prediction *prediction)
{
    return predictor->measured_ns - JR_MIN(prediction->predicted_ns, predictor->measured_ns);
}

static inline const char *jr_certainty_of(const struct jr_prediction *prediction)
{
    return prediction->doubts != 0 ? "at-best" : "estimate";
}

#endif
