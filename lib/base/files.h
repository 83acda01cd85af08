/* Whole writes, and scratch files. */
#ifndef JR_BASE_FILES_H
#define JR_BASE_FILES_H

#include "base/error.h"

#include <stddef.h>

/* False with errno set. */
bool jr_write_all(int descriptor, const void *bytes, size_t size);

/* A file in $TMPDIR that has no name, so that nothing is left behind; -1 on failure. */
int jr_scratch_open(struct jr_error *error);
/* The same, rewound, with all that is left to read of a pipe. `name` is for messages. */
int jr_scratch_spool(int descriptor, const char *name, struct jr_error *error);
/* Reports errno as a failure to use such a file. */
bool jr_scratch_fail(struct jr_error *error);

#endif
