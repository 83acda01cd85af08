/* Estimates whether most of a large trace is calls of a few tiny methods. */
#ifndef JR_RECORD_TINY_H
#define JR_RECORD_TINY_H

#include "trace/trace.h"

struct tiny_methods {
    size_t count;
    uint32_t busiest; /* a method */
    uint32_t percent; /* of all calls */
};

/* Replays a sample of the trace, so its time does not grow with the trace. */
bool tiny_methods_dominate(struct jr_trace *trace, struct tiny_methods *tiny);

#endif
