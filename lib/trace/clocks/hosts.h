/* Decides how each host's clock relates to the trace's: by wall time, a sync file or messages. */
#ifndef JR_TRACE_CLOCKS_HOSTS_H
#define JR_TRACE_CLOCKS_HOSTS_H

#include "model/source.h"
#include "trace/clocks/sync.h"

struct jr_clock_evidence {
    const struct jr_sync *sync; /* or NULL */
    /* Opens a source of all sends and receives, by the clocks as they are. NULL on failure. */
    struct jr_slice_source *(*open_messages)(void *context, struct jr_error *error);
    void *context;
};

/* Corrects and aligns the clocks. `unsynced` gets the name of a host that the sync file lacks. */
bool jr_set_clocks(jr_jvm_clocks *clocks, struct jr_catalogue *catalogue,
                   const struct jr_clock_evidence *evidence, uint32_t *unsynced,
                   struct jr_error *error);

#endif
