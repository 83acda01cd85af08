/* What the slowest calls have that typical ones do not. */
#ifndef JR_REPORT_TAIL_H
#define JR_REPORT_TAIL_H

#include "report/explain.h"

void jr_tail_write(struct jr_output *output, const struct jr_explain_request *request,
                   struct jr_query *query);

#endif
