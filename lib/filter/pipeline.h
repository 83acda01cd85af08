/* Sends the selected part of a trace down a flow. */
#ifndef JR_FILTER_PIPELINE_H
#define JR_FILTER_PIPELINE_H

#include "filter/filter.h"
#include "model/flow.h"
#include "trace/trace.h"

/* With `ordered`, calls come in time order across threads. The flow ends with a `cut`. */
bool jr_pipeline_run(struct jr_trace *trace, struct jr_selection *selection, bool ordered,
                     struct jr_flow *flow, struct jr_error *error);

#endif
