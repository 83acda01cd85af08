/* What one JVM recorded, ready to be read. */
#ifndef JR_TRACE_RAW_RECORDING_H
#define JR_TRACE_RAW_RECORDING_H

#include "trace/catalogue.h"
#include "trace/raw/clock.h"
#include "trace/raw/file.h"
#include "trace/slice.h"

typedef JR_ARRAY(uint32_t) jr_id_table;

struct jr_recording {
    struct jr_raw_file names;
    JR_ARRAY(struct jr_raw_file) streams;
    uint64_t last_ticks;
    jr_clock clock;

    /* Its place in the catalogue, and its own ids to the catalogue's. */
    uint32_t jvm;
    jr_id_table name_ids, method_ids, thread_ids, lock_ids, probe_ids;
    struct jr_map java_ids;
    /* Events learnt after their time, which is still on the monotonic clock here. */
    jr_events late;
};

/* In the order of the catalogue's JVMs. */
typedef JR_ARRAY(struct jr_recording) jr_recordings;

/*
 * Adds the JVM whose directory this is, unless it is there already. What is wrong with its files,
 * short of making them unreadable, goes to `damage`.
 */
bool jr_recording_open(jr_recordings *recordings, const char *directory,
                       struct jr_catalogue *catalogue, struct jr_error *damage,
                       struct jr_error *error);

/* Appends a recording with no files yet, and its JVM and system thread. NULL on failure. */
struct jr_recording *jr_recording_add(jr_recordings *recordings, uint64_t uid,
                                      struct jr_catalogue *catalogue, struct jr_error *error);

/* Reads the names file into the catalogue and the id tables. */
bool jr_recording_define(struct jr_recording *recording, struct jr_catalogue *catalogue,
                         struct jr_error *error);

/* Turns the ids in an event's fields into the catalogue's. False if a field is not valid. */
bool jr_recording_translate(const struct jr_recording *recording,
                            const struct jr_catalogue *catalogue, struct jr_event *event);

void jr_recordings_free(jr_recordings *recordings);

#endif
