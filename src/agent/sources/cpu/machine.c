#include "agent/sources/cpu/machine.h"

#include "agent/writer/host.h"
#include "base/strings.h"
#include "base/units.h"

#include <ctype.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CGROUPS "/sys/fs/cgroup"

enum {
    DECIMAL = 10,
    /* A CPU's line in /proc/stat has its number, and then user, nice, system, idle and iowait. */
    IDLE_COLUMN = 4,
    IOWAIT_COLUMN = 5,
};

struct jr_idle_time jr_machine_idle_time(void)
{
    struct jr_idle_time total = {0};
    cpu_set_t allowed;
    FILE *file = sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0
                     ? fopen("/proc/stat", "re")
                     : NULL;
    if (file == NULL)
        return total;
    const uint64_t unit = JR_SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
    for (char line[256]; fgets(line, sizeof line, file) != NULL && jr_has_prefix(line, "cpu");) {
        char *at = line + strlen("cpu");
        if (!isdigit(*at))
            continue;
        uint64_t columns[IOWAIT_COLUMN + 1];
        for (size_t i = 0; i <= IOWAIT_COLUMN; i++)
            columns[i] = strtoull(at, &at, DECIMAL);
        if (CPU_ISSET(columns[0], &allowed)) {
            total.cpus++;
            total.idle_ns += (columns[IDLE_COLUMN] + columns[IOWAIT_COLUMN]) * unit;
        }
    }
    (void)fclose(file);
    /* A sandbox may give only zeros. */
    return total.idle_ns > 0 ? total : (struct jr_idle_time){0};
}

/* A container sees its own group as the root, under a path that may name it as the host does. */
static char *find_quota_above(const char *root, char *group, const char *limit_file)
{
    for (char *end = strchr(group, '\0'); end != NULL; end = strrchr(group, '/')) {
        *end = '\0';
        char path[PATH_MAX];
        (void)snprintf(path, sizeof path, "%s%s/%s", root, group, limit_file);
        if (isdigit(jr_host_read(path).text[0]))
            return jr_sprintf("%s%s/cpu.stat", root, group);
    }
    return NULL;
}

/* Each line is NUMBER:CONTROLLERS:PATH. Version 2 of control groups names no controllers. */
char *jr_machine_find_quota(void)
{
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (file == NULL)
        return NULL;
    char *found = NULL;
    for (char line[PATH_MAX / 2]; found == NULL && fgets(line, sizeof line, file) != NULL;) {
        char *rest = line;
        (void)strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        char *group = strsep(&rest, "\n");
        if (group != NULL && *controllers == '\0')
            found = find_quota_above(CGROUPS, group, "cpu.max");
        else if (group != NULL && jr_has_word(controllers, "cpu"))
            found = find_quota_above(CGROUPS "/cpu", group, "cpu.cfs_quota_us");
    }
    (void)fclose(file);
    return found;
}

uint64_t jr_machine_throttled_ns(const char *path)
{
    FILE *file = fopen(path, "re");
    if (file == NULL)
        return 0;
    uint64_t throttled = 0;
    for (char line[128]; fgets(line, sizeof line, file) != NULL;) {
        const char *microseconds = jr_after_prefix(line, "throttled_usec ");
        const char *nanoseconds = jr_after_prefix(line, "throttled_time ");
        if (microseconds != NULL)
            throttled = strtoull(microseconds, NULL, DECIMAL) * JR_MICROSECOND;
        else if (nanoseconds != NULL)
            throttled = strtoull(nanoseconds, NULL, DECIMAL);
    }
    (void)fclose(file);
    return throttled;
}
