/* What the plain answer, the overview and the page say of gains. */
#ifndef JR_EXPLAIN_ADVICE_H
#define JR_EXPLAIN_ADVICE_H

#include "analysis/query.h"
#include "explain/causes.h"
#include "gains/prediction.h"

/* These are sentences, which the query keeps and which are not escaped. Any may be NULL. */
struct jr_advice {
    const char *best; /* the change with the largest gain */
    const char *pair; /* two changes that only pay together */
    const char *doubt;
    const char *gains[JR_MOST_CAUSES]; /* by cause */
    /* The trace around the execution is too large for an answer that nobody asked for. */
    bool is_skipped;
};

/* Reads the trace again, up to the execution's end. `causes` may be NULL. */
struct jr_advice jr_advice_for(const struct jr_execution *execution, const struct jr_causes *causes,
                               struct jr_query *query);

const char *jr_pair_sentence(const struct jr_predictor *predictor, const struct jr_prediction *pair,
                             struct jr_query *query);
const char *jr_doubt_sentence(uint32_t doubts, struct jr_query *query);

#endif
