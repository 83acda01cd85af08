#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool jr_write_all(int descriptor, const void *bytes, size_t size)
{
    for (const char *at = bytes; size > 0;) {
        const ssize_t written = write(descriptor, at, size);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0) {
            at += written;
            size -= (size_t)written;
        }
    }
    return true;
}

bool jr_has_suffix(const char *path, const char *suffix)
{
    return strlen(path) >= strlen(suffix) &&
           strcmp(strchr(path, '\0') - strlen(suffix), suffix) == 0;
}

static const char *scratch_directory(void)
{
    const char *directory = getenv("TMPDIR");
    return directory != NULL && *directory != '\0' ? directory : P_tmpdir;
}

int jr_scratch_open(struct jr_error *error)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/jrastro-XXXXXX", scratch_directory());
    const int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0)
        jr_scratch_fail(error);
    else
        (void)unlink(path);
    return descriptor;
}

bool jr_scratch_fail(struct jr_error *error)
{
    return jr_fail(error, JR_ERROR_WRITE,
                   "%s: cannot write a temporary file: %m; set TMPDIR to a directory with room",
                   scratch_directory());
}
