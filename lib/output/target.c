#include "output/target.h"

#include "base/files.h"
#include "base/strings.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A device or a pipe is written in place. Another user's link is replaced, and never followed. */
static bool is_written_in_place(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0 || jr_is_foreign_link(path))
        return false;
    return !S_ISREG(file.st_mode) || strcmp(path, "/dev/stdout") == 0;
}

static int open_temporary(struct jr_output_target *target, const char *path)
{
    const char *base = basename(path);
    target->temporary = jr_sprintf("%.*s.%.200s.XXXXXX", (int)(base - path), path, base);
    if (target->temporary == NULL)
        return -1;
    return mkostemp(target->temporary, O_CLOEXEC);
}

bool jr_target_open(struct jr_output_target *target, const char *path, bool owner_only,
                    struct jr_error *error)
{
    *target = (struct jr_output_target){.name = "standard output", .descriptor = STDOUT_FILENO};
    if (path == NULL || strcmp(path, "-") == 0)
        return true;
    if (!jr_check_folders(path, error))
        return false;
    const mode_t mask = umask(0);
    umask(mask);
    target->mode = (owner_only ? 0600 : 0666) & ~mask;
    target->name = path;
    target->descriptor = is_written_in_place(path) ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC)
                                                   : open_temporary(target, path);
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

/* The file's group may be another than the input's, whose members then count as anyone else. */
static void restrict_by(struct jr_output_target *target, const struct stat *input, gid_t group)
{
    const mode_t of_all = input->st_mode & input->st_mode >> 3 & S_IRWXO;
    target->mode &=
        input->st_gid == group ? S_IRWXU | input->st_mode : S_IRWXU | of_all << 3 | of_all;
}

void jr_target_restrict(struct jr_output_target *target, const char *input)
{
    struct stat own;
    if (target->temporary == NULL || fstat(target->descriptor, &own) != 0)
        return;
    char *const paths[] = {(char *)(strcmp(input, "-") == 0 ? "/dev/stdin" : input), NULL};
    FTS *tree = fts_open(paths, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    if (tree == NULL) {
        target->mode &= S_IRWXU;
        return;
    }
    for (const FTSENT *entry = NULL;
         (entry = fts_read(tree)) != NULL && (target->mode & ~(mode_t)S_IRWXU) != 0;)
        if (entry->fts_info == FTS_NS || entry->fts_info == FTS_ERR)
            target->mode &= S_IRWXU;
        else
            restrict_by(target, entry->fts_statp, own.st_gid);
    fts_close(tree);
}

int jr_target_write(struct jr_output_target *target, const char *bytes, size_t size)
{
    const bool written = target->gzip != NULL ? gzfwrite(bytes, 1, size, target->gzip) == size
                                              : jr_write_all(target->descriptor, bytes, size);
    return written ? 0 : errno;
}

bool jr_target_fail(const struct jr_output_target *target, int cause, struct jr_error *error)
{
    return jr_fail(error, cause == EPIPE ? JR_ERROR_PIPE : JR_ERROR_WRITE,
                   "%s: cannot write: %s; free some space, or write elsewhere", target->name,
                   strerror(cause));
}

bool jr_target_close(struct jr_output_target *target, struct jr_error *error)
{
    if (target->gzip != NULL && gzclose(target->gzip) != Z_OK)
        jr_target_fail(target, errno, error);
    if (target->temporary != NULL)
        (void)fchmod(target->descriptor, target->mode);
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
