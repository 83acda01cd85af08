/* Turns inputs of every kind into recordings, one for each JVM. */
#ifndef JR_TRACE_COLLECT_H
#define JR_TRACE_COLLECT_H

#include "trace/inputs.h"
#include "trace/raw/recording.h"

/* JVMs come in the order given, and each once. It leaves no descriptor open. */
bool jr_collect_recordings(const jr_inputs *inputs, jr_recordings *recordings,
                           struct jr_catalogue *catalogue, struct jr_error *damage,
                           struct jr_error *error);

#endif
