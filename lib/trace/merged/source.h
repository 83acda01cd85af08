/* A merged file as a source of slices. */
#ifndef JR_TRACE_MERGED_SOURCE_H
#define JR_TRACE_MERGED_SOURCE_H

#include "model/catalogue.h"
#include "model/source.h"

/* Takes over the descriptor, and fills an empty catalogue. `path` must outlive the source. */
struct jr_slice_source *jr_merged_open(int descriptor, const char *path,
                                       struct jr_catalogue *catalogue, struct jr_error *error);

#endif
