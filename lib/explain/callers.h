/* Where an action was asked for, if its site does not tell. */
#ifndef JR_EXPLAIN_CALLERS_H
#define JR_EXPLAIN_CALLERS_H

#include "path/action.h"

struct jr_call_graph {
    const struct jr_catalogue *catalogue;
    uint32_t own_method; /* one that is known to be the program's, or zero */
    /* By method, this is the one that all stacks show calling it. It is for the caller to free. */
    uint32_t *callers;
};

/* False when out of memory. */
bool jr_call_graph_init(struct jr_call_graph *graph, const struct jr_catalogue *catalogue,
                        uint32_t own_method);

/* Either may be unknown. */
struct jr_callers {
    struct jr_site own;   /* the program's innermost frame, if the site is in a library */
    struct jr_site outer; /* the caller of that, or of the site, if that is a helper */
};

struct jr_callers jr_callers_of(const struct jr_call_graph *graph, uint32_t thread,
                                const struct jr_action *action);

#endif
