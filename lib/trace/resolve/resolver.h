/*
 * Turns raw slices into resolved ones, which every later stage can take as given: stacks are
 * balanced, each thread has a state and each lock wait a holder to blame, wake-ups are arrows, and
 * spans know their duration. A thread is live only while its records are whole. The resolver works
 * within each JVM; trace/messages pairs what crosses them.
 */
#ifndef JR_TRACE_RESOLVE_RESOLVER_H
#define JR_TRACE_RESOLVE_RESOLVER_H

#include "model/catalogue.h"
#include "model/raw_slices.h"

struct jr_resolver_input {
    struct jr_slice_source *slices; /* as model/raw_slices.h describes them */
    uint32_t first_jvm, jvm_count;
};

/*
 * Takes over the input's source, even if it fails. The first pass must be read to its end. It
 * yields only the events that pairing needs, and the seek that follows it completes the catalogue.
 * Every seek goes back to the start.
 */
struct jr_slice_source *jr_resolver_open(struct jr_resolver_input input,
                                         struct jr_catalogue *catalogue, jr_progress *progress,
                                         struct jr_error *error);

#endif
