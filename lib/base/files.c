#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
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

bool jr_is_foreign_link(const char *path)
{
    struct stat link;
    return lstat(path, &link) == 0 && S_ISLNK(link.st_mode) && link.st_uid != geteuid() &&
           link.st_uid != 0;
}

bool jr_check_folders(const char *path, struct jr_error *error)
{
    bool is_shared = false;
    for (const char *end = path; end != NULL; end = strchr(end + 1, '/')) {
        char folder[PATH_MAX] = ".";
        if (end > path || *path == '/')
            (void)snprintf(folder, sizeof folder, "%.*s", end > path ? (int)(end - path) : 1, path);
        if (is_shared && jr_is_foreign_link(folder))
            return jr_fail(error, JR_ERROR_WRITE,
                           "%s: is another user's link in a shared directory; write elsewhere",
                           folder);
        struct stat status;
        is_shared = stat(folder, &status) == 0 && (status.st_mode & S_IWOTH) != 0;
        if (*end == '\0')
            break;
    }
    return true;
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

int jr_scratch_spool(int descriptor, const char *name, struct jr_error *error)
{
    const int scratch = jr_scratch_open(error);
    char buffer[1 << 16];
    ssize_t got = 0;
    while (!jr_failed(error) &&
           (got = TEMP_FAILURE_RETRY(read(descriptor, buffer, sizeof buffer))) > 0)
        if (!jr_write_all(scratch, buffer, (size_t)got))
            jr_scratch_fail(error);
    if (got < 0)
        jr_fail(error, JR_ERROR_SYSTEM, "%s: cannot read: %m; check what feeds it", name);
    if (!jr_failed(error) && lseek(scratch, 0, SEEK_SET) == 0)
        return scratch;
    if (scratch >= 0)
        (void)close(scratch);
    return -1;
}
