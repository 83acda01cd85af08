#include "output/target.h"

#include "base/files.h"
#include "base/strings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Devices and pipes cannot be replaced. A link that someone else made is, and is not followed. */
static bool is_written_in_place(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0 || jr_is_foreign_link(path))
        return false;
    return !S_ISREG(file.st_mode) || strcmp(path, "/dev/stdout") == 0;
}

static int open_temporary(struct jr_target *target, const char *path, bool owner_only)
{
    const char *base = basename(path);
    target->temporary = jr_sprintf("%.*s.%.200s.XXXXXX", (int)(base - path), path, base);
    if (target->temporary == NULL)
        return -1;
    const int descriptor = mkostemp(target->temporary, O_CLOEXEC);
    if (descriptor >= 0 && !owner_only) {
        const mode_t mask = umask(0);
        umask(mask);
        (void)fchmod(descriptor, 0666 & ~mask);
    }
    return descriptor;
}

bool jr_target_open(struct jr_target *target, const char *path, bool owner_only,
                    struct jr_error *error)
{
    *target = (struct jr_target){.name = "standard output", .descriptor = STDOUT_FILENO};
    if (path == NULL || strcmp(path, "-") == 0)
        return true;
    if (!jr_check_folders(path, error))
        return false;
    target->name = path;
    target->descriptor = is_written_in_place(path) ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC)
                                                   : open_temporary(target, path, owner_only);
    if (target->descriptor < 0) {
        jr_fail(error, JR_ERROR_WRITE, "%s: cannot create: %m; choose another output path", path);
        free(target->temporary);
        return false;
    }
    if (!jr_has_suffix(path, ".gz"))
        return true;
    target->gzip = gzdopen(dup(target->descriptor), "wb1");
    return target->gzip != NULL || jr_fail_memory(error) || jr_target_close(target, error);
}

int jr_target_write(struct jr_target *target, const char *bytes, size_t size)
{
    const bool written = target->gzip != NULL ? gzfwrite(bytes, 1, size, target->gzip) == size
                                              : jr_write_all(target->descriptor, bytes, size);
    return written ? 0 : errno;
}

bool jr_target_fail(const struct jr_target *target, int cause, struct jr_error *error)
{
    return jr_fail(error, cause == EPIPE ? JR_ERROR_PIPE : JR_ERROR_WRITE,
                   "%s: cannot write: %s; free some space, or write elsewhere", target->name,
                   strerror(cause));
}

bool jr_target_close(struct jr_target *target, struct jr_error *error)
{
    if (target->gzip != NULL && gzclose(target->gzip) != Z_OK)
        jr_target_fail(target, errno, error);
    if (target->descriptor != STDOUT_FILENO && close(target->descriptor) != 0)
        jr_target_fail(target, errno, error);
    if (target->temporary == NULL)
        return !jr_failed(error);
    if (!jr_failed(error) && rename(target->temporary, target->name) != 0)
        jr_fail(error, JR_ERROR_WRITE, "%s: cannot replace: %m; choose another output path",
                target->name);
    if (jr_failed(error))
        (void)unlink(target->temporary);
    free(target->temporary);
    return !jr_failed(error);
}
