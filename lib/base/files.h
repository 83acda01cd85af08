/* Small helpers over file descriptors and paths. */
#ifndef JR_BASE_FILES_H
#define JR_BASE_FILES_H

#include "base/error.h"

#include <stddef.h>

/* False with errno set. */
bool jr_write_all(int descriptor, const void *bytes, size_t size);

bool jr_has_suffix(const char *path, const char *suffix);

/* A file in $TMPDIR that has no name, so that nothing is left behind; -1 on failure. */
int jr_scratch_open(struct jr_error *error);
/* Reports errno as a failure to use such a file. */
bool jr_scratch_fail(struct jr_error *error);

#endif
