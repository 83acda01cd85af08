/* Copies a merged file's catalogue into the trace's, with an importer for each JVM that is new. */
#ifndef JR_TRACE_UNPACK_ADOPT_H
#define JR_TRACE_UNPACK_ADOPT_H

#include "trace/raw/importer.h"

struct jr_unpacked_jvm {
    struct jr_importer *importer; /* NULL if it is passed over */
    uint64_t digest;
};

struct jr_adoption {
    struct jr_intake *intake;
    const char *path;
    struct jr_catalogue file;
    /* By the file's ids. A thread or lock of a JVM that is passed over is zero. */
    jr_id_table names, methods, threads, locks, probes;
    JR_ARRAY(struct jr_unpacked_jvm) jvms;
};

/* Set the first three members, and zero the rest. */
bool jr_adopt(struct jr_adoption *adoption);

/* Whether the file holds any of this JVM, and no original of it is given. */
bool jr_adoption_wants(const struct jr_adoption *adoption, const struct jr_jvm *jvm);

/* Turns an event's ids from the file's into the trace's. */
void jr_adopt_event(const struct jr_adoption *adoption, struct jr_event *event);

/* Finishes the importers, and frees everything. */
void jr_adoption_close(struct jr_adoption *adoption);

#endif
