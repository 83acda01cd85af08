/* Why one call, span, request or thread took so long. */
#ifndef JR_EXPLAIN_EXPLAIN_H
#define JR_EXPLAIN_EXPLAIN_H

#include "analysis/query.h"
#include "analysis/ranking.h"
#include "explain/causes.h"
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

/* The executions that the options choose, and what was learnt for their paths on the way. */
struct jr_chosen {
    struct jr_ranking ranking;
    struct jr_history history;
};

/* This fails with JR_ERROR_USAGE if there is nothing to rank. Free `chosen` even then. */
bool jr_explain_choose(struct jr_chosen *chosen, const struct jr_explain_options *options,
                       size_t wanted, struct jr_query *query);
void jr_chosen_free(struct jr_chosen *chosen);

/* For jr_paths. Threads are chosen without a replay, so they have none. */
static inline const struct jr_history *jr_chosen_history(const struct jr_chosen *chosen)
{
    return chosen->ranking.options.choice != JR_CHOOSE_THREADS ? &chosen->history : NULL;
}

/* Its method, span or route, in text that the query keeps. */
const char *jr_explain_label(struct jr_query *query, const struct jr_execution *execution);

/* What one of the chosen is called in a sentence: "call", "request" or "thread". */
const char *jr_explain_noun(const struct jr_explain_options *options);

#endif
