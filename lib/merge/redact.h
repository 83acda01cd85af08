/*
 * Takes out of a flow what its events still tell of the threads and methods that a filter left out,
 * such as their frames in stacks. The pipeline keeps these, since a report needs them as context.
 */
#ifndef JR_MERGE_REDACT_H
#define JR_MERGE_REDACT_H

#include "filter/filter.h"
#include "model/flow.h"

struct jr_redactor {
    struct jr_flow flow;
    struct jr_flow *next;
    const struct jr_catalogue *catalogue;
    const struct jr_selection *selection;
    /* By frame, the one that stands for its stack without the methods that were left out. */
    uint32_t *frames;
};

/* False when out of memory. Free `frames` afterwards. */
bool jr_redactor_init(struct jr_redactor *redactor, const struct jr_catalogue *catalogue,
                      const struct jr_selection *selection, struct jr_flow *next);

#endif
