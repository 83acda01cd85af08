/* Several reports for the price of one replay. */
#ifndef JR_REPORT_BATCH_H
#define JR_REPORT_BATCH_H

#include "report/report.h"

/* Of reports and other sinks together. */
enum {
    JR_MOST_IN_BATCH = 24
};

/*
 * Fills and sorts the table of each query, as the request in the same place asks. The sinks in
 * `also`, which ends with NULL, get the same replay. The queries share a trace, a selection and an
 * error. Of all the sinks, only one may use a frame's mark, and none may change a thread's mark in
 * `enter` or `leave`.
 */
bool jr_batch_fill(const struct jr_request *requests, struct jr_query *queries, size_t count,
                   struct jr_sink *const *also);

#endif
