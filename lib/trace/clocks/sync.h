/* A sync file: lines of REFERENCE_HOST TIME HOST TIME, both in Unix microseconds at one instant. */
#ifndef JR_TRACE_CLOCKS_SYNC_H
#define JR_TRACE_CLOCKS_SYNC_H

#include "trace/clocks/align.h"

/* In Unix seconds. A clock that shows less was never set. */
#define JR_YEAR_2001 UINT64_C(1000000000)

/* A zeroed one is empty. */
struct jr_sync {
    struct jr_synced_host *hosts;
    /* Set this first if a host's clock is near 1970. Small times are then no sign of a wrong unit.
     */
    bool has_unset_clock;
};

bool jr_sync_read(struct jr_sync *sync, const char *path, struct jr_error *error);

/* NULL if the file says nothing of this host. Letter case does not count. */
const struct jr_correction *jr_sync_find(const struct jr_sync *sync, const char *host);

void jr_sync_free(struct jr_sync *sync);

#endif
