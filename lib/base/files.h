/* Whole writes, safe paths, and scratch files. */
#ifndef JR_BASE_FILES_H
#define JR_BASE_FILES_H

#include "base/error.h"

#include <stddef.h>

/* False with errno set. */
bool jr_write_all(int descriptor, const void *bytes, size_t size);

/* Whether it is a link that neither this user nor root made. */
bool jr_is_foreign_link(const char *path);
/* Fails if a folder on the path, up to its last slash, is such a link in one that all may write. */
bool jr_check_folders(const char *path, struct jr_error *error);

/* A file in $TMPDIR that has no name, so that nothing is left behind; -1 on failure. */
int jr_scratch_open(struct jr_error *error);
/* The same, rewound, with all that is left to read of a pipe. `name` is for messages. */
int jr_scratch_spool(int descriptor, const char *name, struct jr_error *error);
/* Reports errno as a failure to use such a file. */
bool jr_scratch_fail(struct jr_error *error);

#endif
