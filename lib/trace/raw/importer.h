/* Makes a recording of input that arrives in another form. Its streams share a scratch file. */
#ifndef JR_TRACE_RAW_IMPORTER_H
#define JR_TRACE_RAW_IMPORTER_H

#include "trace/raw/recording.h"
#include "trace/raw/writer.h"

/* Where all inputs go. */
struct jr_intake {
    jr_recordings *recordings;
    struct jr_catalogue *catalogue;
    int scratch; /* -1 until it is needed */
    /* The uids of JVMs that are given unmerged, and so whole. */
    struct jr_map originals;
    struct jr_error *damage, *error;
};

enum {
    JR_IMPORTER_LANES = 16
};

/* Every id given to an importer is the catalogue's. Failures go to the intake's error. */
struct jr_importer {
    struct jr_intake *intake;
    uint32_t jvm;
    struct jr_clock_piece start;
    struct jr_map own_ids; /* by type of field and id */
    JR_ARRAY(struct jr_raw_author) authors;
    /* Streams in the making; each takes its events in time order. */
    struct jr_lane {
        struct jr_raw_writer writer;
        struct jr_raw_file file;
    } lanes[JR_IMPORTER_LANES];
};

/* `start` is the JVM's three clocks; a tick is a nanosecond. `path` is for messages. */
bool jr_importer_begin(struct jr_importer *importer, struct jr_intake *intake, uint64_t uid,
                       const char *path, struct jr_clock_piece start);

static inline struct jr_recording *jr_importer_recording(const struct jr_importer *importer)
{
    return &importer->intake->recordings->items[importer->jvm - 1];
}

static inline struct jr_jvm *jr_importer_jvm(const struct jr_importer *importer)
{
    return &importer->intake->catalogue->jvms.items[importer->jvm];
}

/* These return the new id, or zero. The thread's name is copied. */
uint32_t jr_importer_add_thread(struct jr_importer *importer, struct jr_thread thread);
uint32_t jr_importer_add_lock(struct jr_importer *importer, struct jr_lock lock);

void jr_importer_write(struct jr_importer *importer, size_t lane, struct jr_event event);
/* Makes a stream of what the lane holds. The lane can then start another. */
void jr_importer_end_lane(struct jr_importer *importer, size_t lane);
/* Completes the recording, and frees the importer. Call it after a failure too. */
void jr_importer_finish(struct jr_importer *importer, uint64_t last_ticks);

#endif
