/* Sends the selected part of a trace down a flow. */
#ifndef JR_FILTER_PIPELINE_H
#define JR_FILTER_PIPELINE_H

#include "filter/filter.h"
#include "model/flow.h"
#include "trace/trace.h"

enum jr_pipeline_option {
    /* Calls come in time order across threads. */
    JR_PIPELINE_ORDERED = 1,
    /* Every arrow to a selected thread comes, unclipped, so that a wait keeps its waker. */
    JR_PIPELINE_EVERY_ARROW = 2,
};

/* Whether both ends of an arrow are selected, and within the window. */
bool jr_selects_arrow(const struct jr_selection *selection, const struct jr_catalogue *catalogue,
                      const struct jr_event *arrow);

/* The flow ends with a `cut`. */
bool jr_pipeline_run(struct jr_trace *trace, struct jr_selection *selection, uint32_t options,
                     struct jr_flow *flow, struct jr_error *error);

#endif
