/* The answers of --gains and --what-if. */
#ifndef JR_EXPLAIN_GAINS_H
#define JR_EXPLAIN_GAINS_H

#include "explain/explain.h"
#include "gains/change.h"

/* With no changes it finds the best ones. With `of_tail` the time is the p99 of all that match. */
void jr_gains_write(struct jr_output *output, const struct jr_explain_options *options,
                    const jr_changes *changes, bool of_tail, struct jr_query *query);

#endif
