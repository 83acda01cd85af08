/* Decides how each host's clock relates to the trace's: by wall time, a sync file or messages. */
#ifndef JR_TRACE_CLOCKS_HOSTS_H
#define JR_TRACE_CLOCKS_HOSTS_H

#include "trace/clocks/sync.h"

/* Aligns the recordings. `sync` may be NULL; `unsynced` gets the name of a host that it lacks. */
bool jr_set_clocks(jr_recordings *recordings, struct jr_catalogue *catalogue,
                   const struct jr_sync *sync, uint32_t *unsynced, struct jr_error *error);

#endif
