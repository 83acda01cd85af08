/*
 * Splits a merged file's slices into a source for each JVM, with the trace's ids and time. Each JVM
 * needs its own, because correcting their clocks can change the order of their events.
 */
#ifndef JR_TRACE_IMPORT_DEMUXER_H
#define JR_TRACE_IMPORT_DEMUXER_H

#include "base/slots.h"
#include "model/clock.h"
#include "model/source.h"
#include "trace/import/id_map.h"

#include <stdatomic.h>

/* Zero it, and set the first four members, which it borrows. */
struct jr_demuxer {
    struct jr_slice_source *input;
    const struct jr_catalogue *file;
    const struct jr_id_map *ids;
    bool counts_unknown; /* for one of a file's demuxers only */

    /* Set by whichever thread reads the slices. */
    atomic_bool is_damaged;

    jr_slots outputs;       /* by the file's JVM */
    JR_ARRAY(bool) is_live; /* by the file's thread */
    struct jr_slice slice;
    uint64_t slices_read;
    uint64_t time; /* the file's */
    bool is_first_pass, has_ended;
};

/*
 * A source for one of the file's JVMs. What it has yet to be asked for stays in memory, so JVMs
 * that share a demuxer should have nearly the same correction. Add all of them before reading any.
 */
struct jr_slice_source *jr_demuxer_add(struct jr_demuxer *demuxer, uint32_t jvm,
                                       const jr_clock *clock, struct jr_error *error);

/* Close its sources first. */
void jr_demuxer_free(struct jr_demuxer *demuxer);

#endif
