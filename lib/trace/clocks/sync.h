/* A sync file: lines of REFERENCE_HOST TIME HOST TIME, both in Unix microseconds at one instant. */
#ifndef JR_TRACE_CLOCKS_SYNC_H
#define JR_TRACE_CLOCKS_SYNC_H

#include "trace/raw/recording.h"

/* A zeroed one is empty. */
struct jr_sync {
    struct jr_synced_host *hosts;
};

bool jr_sync_read(struct jr_sync *sync, const char *path, struct jr_error *error);

/* NULL if the file says nothing of this host. Letter case does not count. */
const struct jr_correction *jr_sync_find(const struct jr_sync *sync, const char *host);

void jr_sync_free(struct jr_sync *sync);

#endif
