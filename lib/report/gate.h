/* What a gate needs of a trace. One that lacks its data must never pass. */
#ifndef JR_REPORT_GATE_H
#define JR_REPORT_GATE_H

#include "report/report.h"
#include "table/condition.h"

struct jr_gate {
    const struct jr_condition *conditions;
    size_t count;
    const char *trace_name; /* for messages, such as "the base" */
};

/*
 * Fills the result, as jr_reports_run does. It fails with JR_ERROR_MISSING if the trace has nothing
 * for a condition to test. If it has only a part, a row that fails is still a failure, but a pass
 * would prove nothing: `doubt` then gets such an error. The trace must be rewindable.
 */
bool jr_gate_run(const struct jr_gate *gate, struct jr_query *query, struct jr_result *result,
                 struct jr_error *doubt);

#endif
