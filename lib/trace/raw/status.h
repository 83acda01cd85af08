/* A JVM's raw directory: opening its files, and what its status file says. */
#ifndef JR_TRACE_RAW_STATUS_H
#define JR_TRACE_RAW_STATUS_H

#include "base/error.h"
#include "format/raw.h"

#include <limits.h>

struct jr_member_file {
    char path[PATH_MAX + NAME_MAX];
    int descriptor;
};

/* `flags` are as for open. */
bool jr_member_open(struct jr_member_file *member, const char *directory, const char *name,
                    int flags, struct jr_error *error);

bool jr_status_exists(const char *directory);
/* Until its status file has a first byte, a JVM has recorded nothing. */
bool jr_status_has_begun(const char *directory);

/* Its ending is JR_ENDING_RUNNING while the JVM is writing. */
bool jr_status_read(const char *directory, struct jr_raw_status *status, struct jr_error *error);

/* Whether the agent still has the files, as it does for a while after its trace has ended. */
bool jr_status_is_held(const char *directory);
bool jr_status_request_stop(const char *directory);

#endif
