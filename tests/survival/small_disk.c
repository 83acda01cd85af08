/* Preloaded in place of a small file system, where none can be mounted: it has room for 1 MiB. */
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>

static _Atomic off_t room = 1 << 20;

__attribute__((visibility("default"))) int posix_fallocate(int fd, off_t offset, off_t len)
{
    if (atomic_fetch_sub(&room, len) < len)
        return ENOSPC;
    return fallocate(fd, 0, offset, len) == 0 ? 0 : errno;
}
