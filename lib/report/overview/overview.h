/* One screen that says what matters in a trace. */
#ifndef JR_REPORT_OVERVIEW_OVERVIEW_H
#define JR_REPORT_OVERVIEW_OVERVIEW_H

#include "report/answer.h"

/* The trace must be rewindable. Of the options it uses `top`, for the methods, and `width`.
 * `source` goes into the commands that it suggests. */
void jr_overview_write(struct jr_output *output, const struct jr_report_options *options,
                       struct jr_query *query, const struct jr_trace_options *source);

#endif
