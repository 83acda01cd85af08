#include "base/disk.h"

#include "base/array.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>

enum {
    /* Others keep this fraction of the disk, or this much if that is less. */
    DISK_MARGIN_DIVISOR = 16,
    LARGEST_DISK_MARGIN = 64 << 20,
};

uint64_t jr_room_under_limit(uint64_t file_size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0)
        return UINT64_MAX;
    return limit.rlim_cur > file_size ? limit.rlim_cur - file_size : 0;
}

/* A file system that does not know its size says zero. */
static bool would_crowd_disk(int descriptor, size_t size)
{
    struct statfs disk;
    if (fstatfs(descriptor, &disk) != 0 || disk.f_blocks == 0)
        return false;
    const uint64_t unit = (uint64_t)disk.f_frsize;
    return disk.f_bavail * unit <
           size + JR_MIN(disk.f_blocks * unit / DISK_MARGIN_DIVISOR, (uint64_t)LARGEST_DISK_MARGIN);
}

int jr_reserve_on_disk(int descriptor, uint64_t offset, size_t size)
{
    /* A file that was removed would fill the disk where nobody can see it. */
    struct stat file;
    if (fstat(descriptor, &file) == 0 && file.st_nlink == 0)
        return ENOENT;
    if (size > jr_room_under_limit(offset))
        return EFBIG;
    int failure = would_crowd_disk(descriptor, size) ? ENOSPC : EINTR;
    while (failure == EINTR)
        failure = posix_fallocate(descriptor, (off_t)offset, (off_t)size);
    return failure;
}
