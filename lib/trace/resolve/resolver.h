/*
 * Turns raw slices into resolved ones, which every later stage can take as given: stacks are
 * balanced, each thread has a state and each lock wait a holder to blame, wake-ups are arrows, and
 * spans know their duration. It works within each JVM; trace/messages pairs what crosses them.
 */
#ifndef JR_TRACE_RESOLVE_RESOLVER_H
#define JR_TRACE_RESOLVE_RESOLVER_H

#include "model/source.h"
#include "trace/raw/directory.h"

struct jr_resolver_input {
    /* Raw slices, as trace/raw/slicer.h makes them. */
    struct jr_slice_source *slices;
    /* The JVMs that they come from. */
    uint32_t first_jvm, jvm_count;
    /* Those JVMs' raw directories, in the same order. NULL for files of 2006. */
    const struct jr_raw_directory *directories;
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
