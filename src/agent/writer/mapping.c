#include "agent/writer/mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

/* Pages may be larger than the alignment of blocks, so a mapping can start before its block. */
static size_t page_offset(uint64_t position)
{
    return position % (uint64_t)getpagesize();
}

uint64_t jr_room_under_limit(uint64_t file_size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0)
        return UINT64_MAX;
    return limit.rlim_cur > file_size ? limit.rlim_cur - file_size : 0;
}

/* Disk blocks are reserved first, since a store into a hole on a full disk raises SIGBUS. */
void *jr_map_range(int descriptor, uint64_t offset, size_t size)
{
    int failure = size > jr_room_under_limit(offset) ? EFBIG : EINTR;
    while (failure == EINTR)
        failure = posix_fallocate(descriptor, (off_t)offset, (off_t)size);
    if (failure != 0) {
        errno = failure;
        return NULL;
    }
    const size_t lead = page_offset(offset);
    uint8_t *start = mmap(NULL, lead + size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor,
                          (off_t)(offset - lead));
    return start == MAP_FAILED ? NULL : start + lead;
}

void jr_populate_range(void *start, size_t size)
{
    const size_t lead = page_offset((uintptr_t)start);
    (void)madvise((uint8_t *)start - lead, lead + size, MADV_POPULATE_WRITE);
}

void jr_unmap_range(void *start, size_t size)
{
    const size_t lead = page_offset((uintptr_t)start);
    (void)munmap((uint8_t *)start - lead, lead + size);
}

void jr_blank_range(void *start, size_t size)
{
    const size_t lead = page_offset((uintptr_t)start);
    (void)mmap((uint8_t *)start - lead, lead + size, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0);
}
