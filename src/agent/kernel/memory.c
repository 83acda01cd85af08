#include "agent/kernel/memory.h"

#include "agent/kernel/seccomp.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

uint64_t jr_memory_peek(uint64_t address, size_t size)
{
    uint64_t value = 0;
    if (!jr_seccomp_is_on()) {
        const struct iovec to = {&value, size};
        const struct iovec from = {(void *)address, size};
        const ssize_t copied = process_vm_readv(getpid(), &to, 1, &from, 1, 0);
        if (copied >= 0 || errno == EFAULT)
            return copied == (ssize_t)size ? value : 0;
    }
    const int memory = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
    if (memory < 0)
        return 0;
    const bool is_read = pread(memory, &value, size, (off_t)address) == (ssize_t)size;
    (void)close(memory);
    return is_read ? value : 0;
}

/* The kernel reads the set of signals before it finds that the request is invalid. */
bool jr_memory_is_readable(uint64_t address)
{
    return address != 0 && syscall(SYS_rt_sigprocmask, -1, address, NULL, sizeof(uint64_t)) != 0 &&
           errno == EINVAL;
}
