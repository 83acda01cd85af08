/* Puts what was decoded stream by stream into the order of a slice. */
#ifndef JR_TRACE_RAW_ASSEMBLE_H
#define JR_TRACE_RAW_ASSEMBLE_H

#include "base/heap.h"
#include "trace/raw/cursor.h"

/* Events from outside the streams, which take their place by time alone. */
struct jr_timed_events {
    const struct jr_event *items;
    size_t count;
};

struct jr_assembler {
    const struct jr_catalogue *catalogue;
    JR_ARRAY(struct jr_heap_entry) order;
    jr_events sorted;
};

/* Nothing in the slice will be earlier than `start`. False when out of memory. */
bool jr_assemble(struct jr_assembler *assembler, struct jr_batch *batch,
                 struct jr_timed_events timed, uint64_t start, struct jr_slice *slice);
void jr_assembler_free(struct jr_assembler *assembler);

#endif
