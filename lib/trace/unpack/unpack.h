/* Takes a merged file apart into resolved recordings, so that it can be merged with more. */
#ifndef JR_TRACE_UNPACK_UNPACK_H
#define JR_TRACE_UNPACK_UNPACK_H

#include "trace/inputs.h"
#include "trace/raw/importer.h"

/* Adds the JVMs that are not there already. Failures go to the intake's error. */
void jr_unpack(struct jr_intake *intake, const struct jr_input *input);

/* Once the clocks are set, moves the times that unpacking put in the catalogue to the trace's. */
void jr_unpack_place(const jr_recordings *recordings, struct jr_catalogue *catalogue);

#endif
