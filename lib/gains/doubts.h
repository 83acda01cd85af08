/* What a trace lacks that could make a gain smaller than predicted. */
#ifndef JR_GAINS_DOUBTS_H
#define JR_GAINS_DOUBTS_H

#include "gains/simulation.h"

/* A prediction with any of these bits is `at-best`. */
enum jr_doubt {
    JR_DOUBT_INCOMPLETE = 1,
    JR_DOUBT_GROUPS = 2,
    JR_DOUBT_CPUS = 4,
    JR_DOUBT_LOCKS = 8,
    JR_DOUBT_PEER = 16,
    JR_DOUBT_POOL = 32,
    JR_DOUBT_STOP = 64,
    JR_DOUBT_DEADLOCK = 128,
    JR_DOUBT_CANCELLED = 256,
    JR_LAST_DOUBT = JR_DOUBT_CANCELLED,
};

/* These doubts hold whatever the change. */
uint32_t jr_doubts_of_trace(const struct jr_graph *graph, const struct jr_trace *trace);
/* `duration` is the predicted time. */
uint32_t jr_doubts_of_change(const struct jr_graph *graph, const struct jr_scenario *scenario,
                             const struct jr_simulation *baseline,
                             const struct jr_simulation *changed, uint64_t duration);

/* The result is a clause, such as "the trace is not complete". */
const char *jr_doubt_text(enum jr_doubt doubt);

#endif
