#include "tools/record/process.h"

#include "base/array.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NO_ATTACH_FLAG "-XX:+DisableAttachMechanism"
/* A JVM writes this counter when it has started; the first digit says whether it takes attaches. */
#define CAPABILITIES_COUNTER "sun.rt.jvmCapabilities"

enum {
    DECIMAL = 10,
    HEXADECIMAL = 16,
};

/* All of a file under /proc/PID, and then a NUL; empty if it cannot be read. */
static jr_bytes read_file(pid_t pid, const char *folder, const char *name)
{
    char path[2 * PATH_MAX];
    (void)snprintf(path, sizeof path, "/proc/%d/%s%s", pid, folder, name);
    jr_bytes bytes = {0};
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return bytes;
    char piece[BUFSIZ];
    for (ssize_t size; (size = read(file, piece, sizeof piece)) > 0;)
        (void)jr_bytes_append(&bytes, piece, (size_t)size);
    (void)close(file);
    if (!jr_bytes_append(&bytes, "", 1))
        bytes.count = 0;
    return bytes;
}

static char *find(const jr_bytes *bytes, const char *text)
{
    return bytes->count == 0 ? NULL : memmem(bytes->items, bytes->count, text, strlen(text));
}

/* The last number on a line of the status file; zero if there is no such line. */
static uint64_t status_field(const jr_bytes *status, const char *label, int base)
{
    const char *line = find(status, label);
    const char *tab = line == NULL ? NULL : memrchr(line, '\t', strcspn(line + 1, "\n") + 1);
    return tab == NULL ? 0 : strtoull(tab, NULL, base);
}

static bool take_status(struct process *process, const jr_bytes *status, struct jr_error *error)
{
    const pid_t pid = process->pid;
    const pid_t leader = (pid_t)status_field(status, "\nTgid:", DECIMAL);
    if (leader == 0)
        return jr_fail(error, JR_ERROR_MISSING, "--pid %d: no such process; jps lists your JVMs",
                       pid);
    if (leader != pid)
        return jr_fail(error, JR_ERROR_FOREIGN, "--pid %d: is a thread; give its process, %d", pid,
                       leader);
    const uid_t user = (uid_t)status_field(status, "\nUid:", DECIMAL);
    const gid_t group = (gid_t)status_field(status, "\nGid:", DECIMAL);
    if (user != geteuid() || group != getegid())
        return jr_fail(error, JR_ERROR_FOREIGN,
                       "--pid %d: belongs to another user or group; run this as they do, as with "
                       "sudo -u '#%u' -g '#%u'",
                       pid, user, group);
    const pid_t inner_pid = (pid_t)status_field(status, "\nNSpid:", DECIMAL);
    process->own_pid = inner_pid != 0 ? inner_pid : pid;
    process->handles_sigquit = status_field(status, "\nSigCgt:", HEXADECIMAL) >> (SIGQUIT - 1) & 1;
    return true;
}

/* The file in which the JVM publishes its counters, or NULL. Cuts `maps` short. */
static const char *counters_path(const struct process *process, const jr_bytes *maps)
{
    char ending[NAME_MAX];
    const int length = snprintf(ending, sizeof ending, "/%d\n", process->own_pid);
    char *path = find(maps, "/tmp/hsperfdata_");
    /* A JVM that monitors others maps their counters too. */
    for (; path != NULL; path = strstr(path + 1, "/tmp/hsperfdata_")) {
        char *end = strchrnul(path, '\n');
        if (strncmp(end + 1 - length, ending, (size_t)length) == 0) {
            *end = '\0';
            return path;
        }
    }
    return NULL;
}

static bool has_no_attach_flag(pid_t pid, const char *name)
{
    const jr_bytes words = read_file(pid, "", name);
    const bool found = find(&words, NO_ATTACH_FLAG) != NULL;
    free(words.items);
    return found;
}

/* Asking a JVM that takes no attach would make it print a thread dump. */
static bool allows_attach(struct process *process, const jr_bytes *maps)
{
    const char *path = counters_path(process, maps);
    if (path == NULL)
        return !has_no_attach_flag(process->pid, "cmdline") &&
               !has_no_attach_flag(process->pid, "environ");
    const jr_bytes counters = read_file(process->pid, "root", path);
    const char *counter = find(&counters, CAPABILITIES_COUNTER);
    process->is_starting = counters.count > 0 && counter == NULL;
    const bool allows = counter == NULL || counter[sizeof CAPABILITIES_COUNTER] != '0';
    free(counters.items);
    return allows;
}

static bool take_maps(struct process *process, const jr_bytes *maps, struct jr_error *error)
{
    if (maps->count == 0)
        return jr_fail(error, JR_ERROR_FOREIGN,
                       "--pid %d: /proc does not show whether it is a JVM, as when it has more "
                       "privileges than you; start it under jrastro-record instead",
                       process->pid);
    if (find(maps, "/libjvm.so") == NULL)
        return jr_fail(error, JR_ERROR_FOREIGN, "--pid %d: is not a JVM; jps lists your JVMs",
                       process->pid);
    return allows_attach(process, maps) ||
           jr_fail(error, JR_ERROR_FOREIGN,
                   "--pid %d: attaching is disabled; start the JVM without " NO_ATTACH_FLAG
                   ", or under jrastro-record",
                   process->pid);
}

bool process_inspect(struct process *process, pid_t pid, struct jr_error *error)
{
    *process = (struct process){.pid = pid};
    const jr_bytes status = read_file(pid, "", "status");
    const jr_bytes maps = read_file(pid, "", "maps");
    const bool fit = take_status(process, &status, error) && take_maps(process, &maps, error);
    free(status.items);
    free(maps.items);
    return fit;
}
