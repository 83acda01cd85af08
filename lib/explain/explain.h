/* Why one call, span, request or thread took so long. */
#ifndef JR_EXPLAIN_EXPLAIN_H
#define JR_EXPLAIN_EXPLAIN_H

#include "analysis/query.h"
#include "explain/causes.h"
#include "path/chosen.h"
#include "table/write.h"

struct jr_explain_options {
    enum jr_choice choice;
    const char *glob; /* NULL for whole threads */
    size_t rank;      /* from 1 */
    enum jr_report_format format;
    size_t width;
    /* For the commands that a table ends with. */
    const struct jr_trace_options *source;
};

void jr_explain_write(struct jr_output *output, const struct jr_explain_options *options,
                      struct jr_query *query);

/* As jr_choose, for the options' glob. */
static inline bool jr_explain_choose(struct jr_chosen *chosen,
                                     const struct jr_explain_options *options, size_t wanted,
                                     struct jr_query *query)
{
    return jr_choose(chosen,
                     (struct jr_ranking_options){options->choice, wanted, .glob = options->glob},
                     options->rank, query->trace, query->selection, query->error);
}

/* Its method, span or route, in text that the query keeps. */
const char *jr_explain_label(struct jr_query *query, const struct jr_execution *execution);

#endif
