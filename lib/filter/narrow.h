/* A stage that keeps the selected threads and methods, and clips spans to the window. */
#ifndef JR_FILTER_NARROW_H
#define JR_FILTER_NARROW_H

#include "base/slots.h"
#include "filter/filter.h"
#include "model/flow.h"

struct jr_narrower {
    struct jr_flow flow;
    struct jr_flow *next;
    const struct jr_selection *selection;
    const struct jr_catalogue *catalogue;
    struct jr_error *error;
    jr_slots threads;
};

/* The `cut` that ends every flow frees it. */
void jr_narrower_init(struct jr_narrower *narrower, const struct jr_selection *selection,
                      const struct jr_catalogue *catalogue, struct jr_flow *next,
                      struct jr_error *error);

/* The first time that is past the window. One that ends with the trace has its last instant too. */
static inline uint64_t jr_window_limit(const struct jr_selection *selection,
                                       const struct jr_catalogue *catalogue)
{
    return selection->to + (selection->to == catalogue->end);
}

#endif
