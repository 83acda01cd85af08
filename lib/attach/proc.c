#include "attach/proc.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    DECIMAL = 10,
    HEXADECIMAL = 16,
};

jr_bytes proc_read_descriptor(int descriptor, size_t limit)
{
    jr_bytes bytes = {0};
    if (descriptor < 0)
        return bytes;
    char piece[BUFSIZ];
    for (ssize_t size; bytes.count < limit && (size = read(descriptor, piece, sizeof piece)) > 0;)
        (void)jr_bytes_append(&bytes, piece, (size_t)size);
    (void)close(descriptor);
    if (bytes.count > 0 && !jr_bytes_append(&bytes, "", 1))
        bytes.count = 0;
    return bytes;
}

jr_bytes proc_read(int folder, const char *path)
{
    return proc_read_descriptor(openat(folder, path, O_RDONLY | O_CLOEXEC), SIZE_MAX);
}

jr_bytes proc_read_status(pid_t pid)
{
    char path[sizeof "/proc/-2147483648/status"];
    (void)snprintf(path, sizeof path, "/proc/%d/status", pid);
    return proc_read(AT_FDCWD, path);
}

char *proc_find(const jr_bytes *bytes, const char *text)
{
    return bytes->count == 0 ? NULL : memmem(bytes->items, bytes->count, text, strlen(text));
}

static const char *last_value(const jr_bytes *status, const char *label)
{
    char start[32];
    (void)snprintf(start, sizeof start, "\n%s:", label);
    const char *line = proc_find(status, start);
    const char *tab = line == NULL ? NULL : memrchr(line, '\t', strcspn(line + 1, "\n") + 1);
    return tab == NULL ? "" : tab + 1;
}

uint64_t proc_field(const jr_bytes *status, const char *label)
{
    return strtoull(last_value(status, label), NULL, DECIMAL);
}

bool proc_has_signal(const jr_bytes *status, const char *label, int number)
{
    return strtoull(last_value(status, label), NULL, HEXADECIMAL) >> (number - 1) & 1;
}

char proc_state(const jr_bytes *status)
{
    return *last_value(status, "State");
}
