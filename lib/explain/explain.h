/* Why one call took so long. */
#ifndef JR_EXPLAIN_EXPLAIN_H
#define JR_EXPLAIN_EXPLAIN_H

#include "analysis/query.h"
#include "path/path.h"
#include "path/subjects.h"
#include "table/write.h"

struct jr_explain_request {
    const char *call; /* a glob, or NULL for whole threads */
    size_t rank;      /* from 1 */
    enum jr_report_format format;
    size_t width;
    /* For the commands that a table ends with. */
    const struct jr_trace_options *source;
};

void jr_explain_write(struct jr_output *output, const struct jr_explain_request *request,
                      struct jr_query *query);

/* The rest is shared with tail.c and the overview. This fails with JR_ERROR_USAGE if there is
 * nothing to rank. */
bool jr_explain_rank(struct jr_ranking *ranking, const struct jr_explain_request *request,
                     size_t wanted, struct jr_query *query);

/* Finds the paths, and warns of what their sites lack. */
bool jr_explain_find(struct jr_paths *paths, struct jr_query *query);

/* Starts a command, with the same filters so that its ranks are the same. `call` may be NULL. */
void jr_print_explain_command(struct jr_output *output, const char *call,
                              const struct jr_selection *selection);
/* Ends a command with its inputs. */
void jr_print_inputs(struct jr_output *output, const struct jr_trace_options *source);

#endif
