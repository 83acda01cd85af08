/* Puts the clocks of all recordings on one timeline. */
#ifndef JR_TRACE_RAW_ALIGN_H
#define JR_TRACE_RAW_ALIGN_H

#include "trace/raw/recording.h"

/* Fits every clock, and sets the start and end of each JVM and of the trace. */
bool jr_align(jr_recordings *recordings, struct jr_catalogue *catalogue, struct jr_error *error);

#endif
