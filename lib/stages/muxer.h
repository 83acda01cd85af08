/* Joins sources of slices into one source, in time order. */
#ifndef JR_STAGES_MUXER_H
#define JR_STAGES_MUXER_H

#include "model/source.h"

/*
 * Takes over the sources and empties the list, even if it fails. No two sources may share a thread,
 * and none may yield a gap. Events at one instant come in the order of their sources in the list.
 */
struct jr_slice_source *jr_muxer_open(jr_slice_sources *sources, struct jr_error *error);

/* Appends a source to the list, or closes it when out of memory. False for NULL, too. */
bool jr_slice_sources_add(jr_slice_sources *sources, struct jr_slice_source *source,
                          struct jr_error *error);

#endif
