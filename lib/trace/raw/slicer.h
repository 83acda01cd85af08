/* Cuts the streams of all directories into slices, which still hold SWITCH and END records. */
#ifndef JR_TRACE_RAW_SLICER_H
#define JR_TRACE_RAW_SLICER_H

#include "model/source.h"
#include "trace/raw/directory.h"

/* Comes on a JVM's system thread, after everything else of that JVM. */
enum {
    JR_EVENT_JVM_END = JR_EVENT_JVM_SPAN
};

/* For directories whose clocks are aligned. Seeking goes back to the start. */
struct jr_slice_source *jr_slicer_open(jr_raw_directories *directories,
                                       const struct jr_catalogue *catalogue,
                                       struct jr_error *error);

#endif
