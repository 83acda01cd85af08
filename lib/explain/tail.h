/* What the slowest calls have that typical ones do not. */
#ifndef JR_EXPLAIN_TAIL_H
#define JR_EXPLAIN_TAIL_H

#include "explain/explain.h"

void jr_tail_write(struct jr_output *output, const struct jr_explain_options *options,
                   struct jr_query *query);

#endif
