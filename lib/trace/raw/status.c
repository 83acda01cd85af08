#include "trace/raw/status.h"

#include "base/array.h"
#include "format/limits.h"
#include "format/values.h"
#include "model/bounds.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

bool jr_member_open(struct jr_member_file *member, const char *directory, const char *name,
                    int flags, struct jr_error *error)
{
    (void)snprintf(member->path, sizeof member->path, "%s/%s", directory, name);
    member->descriptor = open(member->path, flags | O_CLOEXEC | O_NONBLOCK);
    return member->descriptor >= 0 ||
           jr_fail(error, JR_ERROR_MISSING,
                   "%s: cannot open: %m; a JVM's raw files are read together, by their owner",
                   member->path);
}

/* -1 with errno set on failure. */
static int open_status(const char *directory, int flags)
{
    struct jr_member_file file;
    (void)jr_member_open(&file, directory, JR_STATUS_FILE, flags, &(struct jr_error){0});
    return file.descriptor;
}

bool jr_status_exists(const char *directory)
{
    const int descriptor = open_status(directory, O_RDONLY | O_NOFOLLOW);
    return descriptor >= 0 && close(descriptor) == 0;
}

bool jr_status_has_begun(const char *directory)
{
    const int descriptor = open_status(directory, O_RDONLY);
    if (descriptor < 0)
        return errno == EACCES;
    char first = '\0';
    const bool has_begun = read(descriptor, &first, 1) == 1 && first != '\0';
    (void)close(descriptor);
    return has_begun;
}

/* The agent's lock is shared. An exclusive one is another reader's, who is asking the same. */
static bool is_held(int descriptor)
{
    return flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK &&
           flock(descriptor, LOCK_SH | LOCK_NB) == 0 && flock(descriptor, LOCK_EX | LOCK_NB) != 0;
}

bool jr_status_read(const char *directory, struct jr_raw_status *status, struct jr_error *error)
{
    struct jr_member_file file;
    if (!jr_member_open(&file, directory, JR_STATUS_FILE, O_RDONLY, error))
        return false;
    /* Tested first: a JVM that ends meanwhile has written its ending by the time it lets go. */
    errno = 0;
    bool is_live = is_held(file.descriptor);
    /* On NFS, an exclusive lock needs a descriptor that can write. */
    if (errno == EBADF)
        is_live = jr_status_is_held(directory);
    *status = (struct jr_raw_status){0};
    const ssize_t size = pread(file.descriptor, status, sizeof *status, 0);
    (void)close(file.descriptor);

    if (size <= 0 || status->identity.magic[0] == '\0')
        return jr_fail(error, JR_ERROR_EMPTY,
                       "%s: empty: its JVM never began to record; remove the directory", file.path);
    if (memcmp(status->identity.magic, JR_STATUS_MAGIC,
               JR_MIN((size_t)size, (size_t)JR_MAGIC_SIZE)) != 0)
        return jr_fail(error, JR_ERROR_FOREIGN,
                       "%s: not a JRastro trace; give a directory that the agent wrote", file.path);
    if (status->identity.version > JR_FORMAT_VERSION)
        return jr_fail_too_new(error, file.path, status->identity.version);
    if (size < JR_STATUS_V1)
        return jr_fail(error, JR_ERROR_CUT, "%s: cut short at offset %zd; copy it again", file.path,
                       size);
    if (!jr_check_features(status->features & ~(uint32_t)JR_RAW_FEATURES, file.path, error))
        return false;
    if (status->ending == JR_ENDING_RUNNING)
        status->ending = JR_ENDING_KILLED;
    if (jr_value_name(JR_FIELD_ENDING, status->ending) == NULL)
        status->ending = JR_UNKNOWN_VALUE;
    if (is_live && status->ending == JR_ENDING_KILLED)
        status->ending = JR_ENDING_RUNNING;
    return true;
}

bool jr_status_is_held(const char *directory)
{
    const int descriptor = open_status(directory, O_RDWR | O_NOFOLLOW);
    if (descriptor < 0)
        return false;
    const bool held = is_held(descriptor);
    (void)close(descriptor);
    return held;
}

bool jr_status_request_stop(const char *directory)
{
    const uint32_t yes = 1;
    const int descriptor = open_status(directory, O_RDWR | O_NOFOLLOW);
    if (descriptor < 0)
        return false;
    const ssize_t written =
        pwrite(descriptor, &yes, sizeof yes, offsetof(struct jr_raw_status, stop_requested));
    (void)close(descriptor);
    return written == sizeof yes;
}
