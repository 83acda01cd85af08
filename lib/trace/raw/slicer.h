/* Cuts the streams of all directories into raw slices. */
#ifndef JR_TRACE_RAW_SLICER_H
#define JR_TRACE_RAW_SLICER_H

#include "model/raw_slices.h"
#include "trace/raw/directory.h"

/* For directories whose clocks are aligned. Seeking goes back to the start. */
struct jr_slice_source *jr_slicer_open(jr_raw_directories *directories,
                                       struct jr_catalogue *catalogue, struct jr_error *error);

#endif
