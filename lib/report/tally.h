/* Calls and times by method: the hot path of the methods report and of the overview. */
#ifndef JR_REPORT_TALLY_H
#define JR_REPORT_TALLY_H

#include "report/histogram.h"
#include "report/nesting.h"
#include "report/query.h"

/* What every call touches fills the first cache line. */
struct jr_method_sums {
    _Alignas(64) struct jr_nesting nesting;
    uint64_t total_ns, self_ns;
    struct jr_histogram durations;
    uint64_t thrown;
    uint64_t self_idle_ns; /* the part of self_ns in which the thread was not Running */
};

struct jr_method_tally {
    struct jr_collector collector;
    struct jr_method_sums *methods; /* by id */
    struct jr_map aside;
    bool with_percentiles; /* otherwise `durations` has only its count */
};

/* Sets the sink's `enter`, `leave` and `state_end`. Failure shows in the query's error. */
void jr_method_tally_init(struct jr_method_tally *tally, struct jr_query *query,
                          bool with_percentiles);
void jr_method_tally_free(struct jr_method_tally *tally);

/* For a sink that sets a `state_end` of its own to call. */
void jr_method_tally_state_end(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time);

#endif
