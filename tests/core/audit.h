/* Replays a trace into a sink that aborts if anything is unbalanced or out of order. */
#ifndef JR_TESTS_AUDIT_H
#define JR_TESTS_AUDIT_H

#include "replay/replay.h"

struct audit {
    struct jr_sink sink;
    uint64_t time, calls, returns, last_return;
    int64_t open; /* threads, states and calls */
    struct jr_error error, damage;
};

struct audit audit_trace(const char *path, const struct jr_filter *filter);

/* Returns the error, if any. */
struct jr_error merge_trace(const char *path, const struct jr_filter *filter,
                            const char *merged_path);

#endif
