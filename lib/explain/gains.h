/* What mending a cause would gain: the answers of --gains and --what-if, and the plain one's part.
 */
#ifndef JR_EXPLAIN_GAINS_H
#define JR_EXPLAIN_GAINS_H

#include "explain/explain.h"
#include "gains/prediction.h"

/* With no changes it finds the best ones. With `of_tail` the time is the p99 of all that match. */
void jr_gains_write(struct jr_output *output, const struct jr_explain_options *options,
                    const jr_changes *changes, bool of_tail, struct jr_query *query);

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

#endif
