/* Sorts trace files of 2006 by the JVM that wrote them. */
#ifndef JR_TRACE_LEGACY_FILES_H
#define JR_TRACE_LEGACY_FILES_H

#include "base/array.h"
#include "base/error.h"

/* The ids of the files that belong to no thread. */
enum {
    JR_LEGACY_NAMES_FILE = 1234,
    JR_LEGACY_COLLECTIONS_FILE = 4321,
    JR_LEGACY_ARRAYS_FILE = 5678,
};

struct jr_legacy_file {
    char *path;
    size_t position; /* among the inputs */
    /* A JVM's id is not unique, so its directory counts too. */
    uint64_t device, directory, jvm_id;
    uint64_t id;
    uint64_t start; /* Unix nanoseconds; zero if it has no first record */
};

struct jr_legacy_jvm {
    const struct jr_legacy_file *files;
    size_t file_count;
    size_t position; /* of its first file */
    uint64_t uid;
    uint64_t start; /* zero if all its files are empty */
};

/* A zeroed one is empty. Add to it, group it, then read `jvms`, which are in order of position. */
struct jr_legacy_files {
    JR_ARRAY(struct jr_legacy_file) files;
    JR_ARRAY(struct jr_legacy_jvm) jvms;
};

bool jr_legacy_add(struct jr_legacy_files *all, const char *path, size_t position,
                   struct jr_error *error);
/* Also adds each JVM's file of names, if that lies beside the others. */
bool jr_legacy_group(struct jr_legacy_files *all, struct jr_error *error);
void jr_legacy_files_free(struct jr_legacy_files *all);

#endif
