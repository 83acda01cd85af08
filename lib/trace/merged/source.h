/* A merged file as a source of slices. */
#ifndef JR_TRACE_MERGED_SOURCE_H
#define JR_TRACE_MERGED_SOURCE_H

#include "model/catalogue.h"
#include "model/source.h"

/* Takes over the descriptor, and fills an empty catalogue. `path` must outlive the source. */
struct jr_slice_source *jr_merged_open(int descriptor, const char *path,
                                       struct jr_catalogue *catalogue, struct jr_error *error);

/* From now on, it holds no descriptor between reads. Its `path` must name a regular file. */
void jr_merged_close_between_reads(struct jr_slice_source *source);

#endif
