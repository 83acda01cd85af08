/* A trace as text for other programs. Each fails the output's error. */
#ifndef JR_EXPORT_EXPORT_H
#define JR_EXPORT_EXPORT_H

#include "output/output.h"
#include "replay/replay.h"

typedef bool jr_exporter(struct jr_trace *trace, struct jr_selection *selection,
                         struct jr_output *output);

/* One line an event, in time order. */
jr_exporter jr_export_dump;
/* Trace-event JSON. */
jr_exporter jr_export_perfetto;
/* One line a stack, with its self time. */
jr_exporter jr_export_folded;
/* The same from samples, with CPU time. Given activities, also from the stacks of those waits. */
jr_exporter jr_export_samples;
/* One row a span. */
jr_exporter jr_export_csv;

#endif
