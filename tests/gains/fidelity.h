/* Opens predictors for tests, and holds a simulation with no change against its recording. */
#ifndef JR_TESTS_FIDELITY_H
#define JR_TESTS_FIDELITY_H

#include "gains/prediction.h"

struct opened_trace {
    struct jr_trace *trace;
    struct jr_selection selection;
    struct jr_predictor predictor;
    struct jr_error error;
};

/* Predicts for the whole of each thread that the glob names. Failures exit. */
void open_predictor(struct opened_trace *opened, const char *path, const char *threads);
void close_predictor(struct opened_trace *opened);

/* The result is the furthest that any node is from its recorded time. */
uint64_t worst_error_ns(const struct jr_predictor *predictor);

#endif
