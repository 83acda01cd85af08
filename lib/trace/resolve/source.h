/* Raw recordings as a source of resolved slices. */
#ifndef JR_TRACE_RESOLVE_SOURCE_H
#define JR_TRACE_RESOLVE_SOURCE_H

#include "model/source.h"
#include "trace/raw/recording.h"

/* Reads the aligned recordings through once, which completes the catalogue. */
struct jr_slice_source *jr_resolver_open(jr_recordings *recordings, struct jr_catalogue *catalogue,
                                         jr_progress *progress, struct jr_error *error);

#endif
