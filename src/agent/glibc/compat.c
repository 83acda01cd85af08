/*
 * The functions that the agent calls and glibc 2.17 lacks. The linker prefers these, which stay
 * private to the agent. tests/agent/glibc.bats names any that is missing here.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined __GLIBC__ && defined __LP64__

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved */

/* On 64-bit systems, the kernel's struct stat is glibc's. */
int fstatat(int folder, const char *path, struct stat *status, int flags)
{
    return (int)syscall(SYS_newfstatat, folder, path, status, flags);
}

int stat(const char *path, struct stat *status)
{
    return fstatat(AT_FDCWD, path, status, 0);
}

int lstat(const char *path, struct stat *status)
{
    return fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}

int fstat(int descriptor, struct stat *status)
{
    return (int)syscall(SYS_fstat, descriptor, status);
}

ssize_t getrandom(void *buffer, size_t size, unsigned flags)
{
    return syscall(SYS_getrandom, buffer, size, flags);
}

pid_t gettid(void)
{
    return (pid_t)syscall(SYS_gettid);
}

int memfd_create(const char *name, unsigned flags)
{
    return (int)syscall(SYS_memfd_create, name, flags);
}

void *reallocarray(void *items, size_t count, size_t size)
{
    size_t total = 0;
    if (!__builtin_mul_overflow(count, size, &total))
        return realloc(items, total);
    errno = ENOMEM;
    return NULL;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* From 2.38 on, glibc's headers rename these to variants that also read binary numbers. */
#define PLAIN_VARIANT(type, name)                                           \
    type plain_##name(const char *, char **, int) __asm__(#name);           \
    type c23_##name(const char *, char **, int) __asm__("__isoc23_" #name); \
    type c23_##name(const char *text, char **end, int base)                 \
    {                                                                       \
        return plain_##name(text, end, base);                               \
    }

PLAIN_VARIANT(long, strtol)
PLAIN_VARIANT(long long, strtoll)
PLAIN_VARIANT(unsigned long, strtoul)
PLAIN_VARIANT(unsigned long long, strtoull)

int plain_vsscanf(const char *, const char *, va_list) __asm__("__isoc99_vsscanf");
int c23_sscanf(const char *, const char *, ...) __asm__("__isoc23_sscanf");

int c23_sscanf(const char *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int count = plain_vsscanf(text, format, arguments);
    va_end(arguments);
    return count;
}

#endif
