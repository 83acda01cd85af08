/* How many threads, calls and other events a selection holds. */
#ifndef JR_REPORT_CENSUS_H
#define JR_REPORT_CENSUS_H

#include "report/query.h"

struct jr_census {
    struct jr_collector collector;
    uint64_t threads, calls, events;
};

/* Replays the trace. */
bool jr_census_take(struct jr_census *census, struct jr_query *query);

#endif
