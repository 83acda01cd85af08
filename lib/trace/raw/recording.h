/* What one JVM recorded, ready to be read. */
#ifndef JR_TRACE_RAW_RECORDING_H
#define JR_TRACE_RAW_RECORDING_H

#include "model/catalogue.h"
#include "model/clock.h"
#include "model/slice.h"
#include "trace/raw/file.h"

typedef JR_ARRAY(uint32_t) jr_id_table;

struct jr_recording {
    struct jr_raw_file names;
    JR_ARRAY(struct jr_raw_file) streams;
    uint64_t last_ticks;
    jr_clock clock;

    /* Its place in the catalogue, and its own ids to the catalogue's. */
    uint32_t jvm;
    union {
        jr_id_table ids[JR_TABLE_COUNT];
#define JR_ID_TABLE(KIND, name, limit) jr_id_table name##_ids;
        struct {
            jr_id_table no_ids;
            JR_TABLES(JR_ID_TABLE)
        };
#undef JR_ID_TABLE
    };
    struct jr_map java_ids;
    /* Events learnt after their time, which is still on the monotonic clock here. */
    jr_events late;
};

/* In the order of the catalogue's JVMs. */
typedef JR_ARRAY(struct jr_recording) jr_recordings;

/*
 * Adds the JVM whose directory and status these are. What is wrong with its files, short of making
 * them unreadable, goes to `damage`.
 */
bool jr_recording_open(jr_recordings *recordings, const char *directory,
                       const struct jr_raw_status *status, struct jr_catalogue *catalogue,
                       struct jr_error *damage, struct jr_error *error);

/* Reads the names file into the catalogue and the id tables. */
bool jr_recording_define(struct jr_recording *recording, struct jr_catalogue *catalogue,
                         struct jr_error *error);

/* The table for a type of field, or NULL if it holds no id. */
jr_id_table *jr_recording_table(struct jr_recording *recording, enum jr_field_type type);

/* Turns the ids in an event's fields into the catalogue's. False if a field is not valid. */
bool jr_recording_translate(const struct jr_recording *recording,
                            const struct jr_catalogue *catalogue, struct jr_event *event);

/* What was skipped in its files, once they have been read to their ends. */
struct jr_unknown jr_recording_unknown(const struct jr_recording *recording);

void jr_recordings_free(jr_recordings *recordings);

#endif
