/* Any inputs, read as one run. */
#ifndef JR_TRACE_TRACE_H
#define JR_TRACE_TRACE_H

#include "model/catalogue.h"
#include "model/source.h"

struct jr_trace_options {
    /* Merged or 2006 files, raw directories or their files, directories of those, or "-" for
     * standard input. */
    const char *const *inputs;
    size_t input_count;
    const char *sync_path; /* or NULL */
    /* The trace will be replayed more than once, so a pipe has to be spooled. */
    bool rewindable;
    jr_progress *progress; /* or NULL */
};

struct jr_trace;

struct jr_trace *jr_trace_open(const struct jr_trace_options *options, struct jr_error *error);
void jr_trace_close(struct jr_trace *trace);

const struct jr_catalogue *jr_trace_catalogue(const struct jr_trace *trace);

/* The first damage met so far, if it has failed; reading goes on past it. */
const struct jr_error *jr_trace_damage(const struct jr_trace *trace);

/* What was skipped so far, because only a later release knows it. */
struct jr_unknown jr_trace_unknown(const struct jr_trace *trace);

/* A host that the sync file says nothing of, or NULL. */
const char *jr_trace_unsynced_host(const struct jr_trace *trace);

/* Goes to a point at or before `time`. A pipe stays where it is. */
bool jr_trace_seek(struct jr_trace *trace, uint64_t time, struct jr_error *error);

/* The next slice, valid until the next call; NULL at the end or on failure. */
const struct jr_slice *jr_trace_next(struct jr_trace *trace, struct jr_error *error);

#endif
