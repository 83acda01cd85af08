/* Writes the selection from a trace as one merged file. */
#ifndef JR_MERGE_MERGE_H
#define JR_MERGE_MERGE_H

#include "filter/filter.h"
#include "output/output.h"
#include "trace/trace.h"

/* Failures go to the output's error. Damage is no failure: see jr_trace_damage. */
bool jr_merge(struct jr_trace *trace, struct jr_selection *selection, struct jr_output *output);

#endif
