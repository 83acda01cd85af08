/* Reads a value through a path of fields, as text. No code of the program runs, and no class loads.
 */
#ifndef JR_AGENT_SOURCES_CALLS_PATHS_H
#define JR_AGENT_SOURCES_CALLS_PATHS_H

#include "agent/jvm/jvm.h"
#include "agent/options/value_paths.h"

#include <stdatomic.h>

/* What is known of one path. Any thread may use it; a zeroed one knows nothing. */
struct jr_path_reader {
    /* For each of its fields, where that is in the first few classes that came. */
    struct jr_known_field *_Atomic known[JR_MAX_PATH_FIELDS][4];
    /* Some call had every field. */
    atomic_bool has_fitted;
    /* The first reason why one had not. */
    char *_Atomic misfit;
};

/* Once in a JVM. */
bool jr_paths_start(JNIEnv *jni);

/*
 * `type` is the first letter of the root's descriptor. `path` and `reader` are NULL for the root
 * itself. For the caller to free; NULL when out of memory.
 */
char *jr_path_read(JNIEnv *jni, struct jr_path_reader *reader, const char *path, char type,
                   jvalue root);
/* Takes over `reason`, which may be NULL. */
void jr_path_misfits(struct jr_path_reader *reader, char *reason);
void jr_path_reader_close(struct jr_path_reader *reader, JNIEnv *jni);

#endif
