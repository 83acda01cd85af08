#include "attach/process.h"

#include "attach/proc.h"
#include "base/strings.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NO_ATTACH_FLAG "-XX:+DisableAttachMechanism"
#define JVM_LIBRARY "/libjvm.so"
#define COUNTERS_PREFIX "/tmp/hsperfdata_"
/* A JVM writes this counter when it has started; the first digit says whether it takes attaches. */
#define CAPABILITIES_COUNTER "sun.rt.jvmCapabilities"

enum {
    /* The most that -XX:PerfDataMemorySize allows. */
    LARGEST_COUNTERS = 2 << 20,
    SYMBOL_NAMES_END = 1 << 20,
    DECIMAL = 10,
};

/* Without CAP_SYS_PTRACE, as in a container, root sees less of a process than its user does. */
static int open_proc_file(const struct process *process, const char *name, int flags)
{
    const int file = openat(process->proc, name, flags | O_CLOEXEC);
    return file >= 0 ? file : root_open_at(&process->root, process->proc, name, flags);
}

static jr_bytes read_proc_file(const struct process *process, const char *name)
{
    return proc_read_descriptor(open_proc_file(process, name, O_RDONLY), SIZE_MAX);
}

int process_open_cwd(const struct process *process)
{
    return open_proc_file(process, "cwd", O_PATH | O_DIRECTORY);
}

/* Frees the text. */
static bool contains(jr_bytes text, const char *part)
{
    const bool found = proc_find(&text, part) != NULL;
    free(text.items);
    return found;
}

static bool cgroup_says(const jr_bytes *cgroups, const char *label, const char *mount,
                        const char *file, const char *word)
{
    const char *group = proc_find(cgroups, label);
    if (group == NULL)
        return false;
    group += strlen(label);
    char path[2 * PATH_MAX];
    (void)snprintf(path, sizeof path, "/sys/fs/cgroup/%s/%.*s/%s", mount, (int)strcspn(group, "\n"),
                   group, file);
    return contains(proc_read(AT_FDCWD, path), word);
}

/* As in a paused container. The status file does not show it. */
static bool is_frozen(const struct process *process)
{
    const jr_bytes cgroups = proc_read(process->proc, "cgroup");
    const bool frozen = cgroup_says(&cgroups, "0::/", ".", "cgroup.events", "frozen 1") ||
                        cgroup_says(&cgroups, "0::/", "unified", "cgroup.events", "frozen 1") ||
                        cgroup_says(&cgroups, ":freezer:/", "freezer", "freezer.state", "FROZEN");
    free(cgroups.items);
    return frozen;
}

static bool shows_exit(const jr_bytes *status)
{
    /* A process gives up its memory before it becomes a zombie. */
    return proc_field(status, "VmSize") == 0;
}

bool process_has_exited(const struct process *process)
{
    const jr_bytes status = proc_read(process->proc, "status");
    const bool has_exited = shows_exit(&status);
    free(status.items);
    return has_exited;
}

bool process_check_running(struct process *process, struct jr_error *error)
{
    const jr_bytes status = proc_read(process->proc, "status");
    const bool has_exited = shows_exit(&status);
    /* Under strace, a process stops at each system call, and only for a moment. */
    const bool is_stopped = proc_state(&status) == 'T';
    process->handles_sigquit = proc_has_signal(&status, "SigCgt", SIGQUIT);
    free(status.items);
    if (has_exited)
        return jr_fail(error, JR_ERROR_MISSING, "--pid %d: has exited; jps lists your JVMs",
                       process->pid);
    if (is_stopped)
        return jr_fail(error, JR_ERROR_SYSTEM, "--pid %d: is stopped; resume it with kill -CONT %d",
                       process->pid, process->pid);
    return !is_frozen(process) ||
           jr_fail(error, JR_ERROR_SYSTEM, "--pid %d: is frozen; unpause its container or unit",
                   process->pid);
}

static bool read_groups(struct credentials *owner, const jr_bytes *status)
{
    char *at = proc_find(status, "\nGroups:");
    for (at = at != NULL ? strchr(at, ':') + 1 : NULL; at != NULL;) {
        char *end = NULL;
        const gid_t group = (gid_t)strtoul(at, &end, DECIMAL);
        if (end > at && !JR_PUSH(owner->groups, group))
            return false;
        at = end > at ? end : NULL;
    }
    return true;
}

static bool has_our_mounts(const struct process *process)
{
    const jr_bytes ours = proc_read(AT_FDCWD, "/proc/self/mountinfo");
    const jr_bytes theirs = proc_read(process->proc, "mountinfo");
    const bool same = ours.count > 0 && ours.count == theirs.count &&
                      memcmp(ours.items, theirs.items, ours.count) == 0;
    free(ours.items);
    free(theirs.items);
    return same;
}

/* Where /proc hides a process's namespaces, one that has our mounts is taken to have our pids. */
static bool has_our_pids(const struct process *process)
{
    struct stat ours;
    struct stat theirs;
    return stat("/proc/self/ns/pid", &ours) == 0 &&
                   fstatat(process->proc, "ns/pid", &theirs, 0) == 0
               ? ours.st_ino == theirs.st_ino
               : has_our_mounts(process);
}

static bool take_status(struct process *process, const jr_bytes *status, struct jr_error *error)
{
    const pid_t pid = process->pid;
    const pid_t leader = (pid_t)proc_field(status, "Tgid");
    if (leader == 0)
        return jr_fail(error, JR_ERROR_MISSING, "--pid %d: no such process; jps lists your JVMs",
                       pid);
    if (leader != pid)
        return jr_fail(error, JR_ERROR_FOREIGN, "--pid %d: is a thread; give its process, %d", pid,
                       leader);
    const pid_t inner_pid = (pid_t)proc_field(status, "NSpid");
    if (inner_pid == 0 && !has_our_pids(process))
        return jr_fail(error, JR_ERROR_FOREIGN,
                       "--pid %d: is in a container, and this kernel does not tell its pid there; "
                       "run this inside the container",
                       pid);
    process->own_pid = inner_pid != 0 ? inner_pid : pid;
    struct credentials *owner = &process->root.owner;
    owner->user = (uid_t)proc_field(status, "Uid");
    owner->group = (gid_t)proc_field(status, "Gid");
    if (!read_groups(owner, status))
        return jr_fail_memory(error);
    return root_is_allowed(&process->root) ||
           jr_fail(error, JR_ERROR_FOREIGN,
                   "--pid %d: belongs to another user or group; run this as root, or with "
                   "sudo -u '#%u' -g '#%u'",
                   pid, owner->user, owner->group);
}

/* The file in which the JVM publishes its counters, for the caller to free; NULL if it has none. */
static char *counters_path(const struct process *process, const jr_bytes *maps)
{
    if (maps->count == 0) {
        const struct passwd *user = getpwuid(process->root.owner.user);
        return user == NULL ? NULL
                            : jr_sprintf(COUNTERS_PREFIX "%s/%d", user->pw_name, process->own_pid);
    }
    char ending[NAME_MAX];
    const int length = snprintf(ending, sizeof ending, "/%d\n", process->own_pid);
    const char *path = proc_find(maps, COUNTERS_PREFIX);
    /* A JVM that monitors others maps their counters too. */
    for (; path != NULL; path = strstr(path + 1, COUNTERS_PREFIX)) {
        const char *end = strchrnul(path, '\n');
        if (strncmp(end + 1 - length, ending, (size_t)length) == 0)
            return strndup(path, (size_t)(end - path));
    }
    return NULL;
}

static jr_bytes read_counters(const struct process *process, const jr_bytes *maps)
{
    char *path = counters_path(process, maps);
    const int file = path != NULL ? root_open_regular(&process->root, path) : -1;
    free(path);
    return proc_read_descriptor(file, LARGEST_COUNTERS);
}

/* /proc hides the root of a process that has more capabilities than we do. It may be our root. */
static bool open_root(struct process *process, struct jr_error *error)
{
    process->has_our_mounts = has_our_mounts(process);
    process->root.folder = open_proc_file(process, "root", O_PATH | O_DIRECTORY);
    if (process->root.folder < 0) {
        process->root.folder = open("/", O_PATH | O_DIRECTORY | O_CLOEXEC);
        if (!process->has_our_mounts &&
            (process->own_pid != process->pid ||
             !contains(read_counters(process, &(jr_bytes){0}), CAPABILITIES_COUNTER)))
            return jr_fail(error, JR_ERROR_FOREIGN,
                           "--pid %d: has more privileges than you, and a /tmp that you cannot "
                           "reach; run this as root",
                           process->pid);
    }
    process->tmp = root_resolve(&process->root, "/tmp");
    return process->tmp >= 0 ||
           jr_fail(error, JR_ERROR_FOREIGN,
                   "--pid %d: cannot open its /tmp: %m; a JVM takes an attach only if it has one "
                   "that it can write to",
                   process->pid);
}

/* For when /proc hides the maps. */
static bool has_jvm_thread(const struct process *process)
{
    char pattern[PATH_MAX];
    (void)snprintf(pattern, sizeof pattern, "/proc/%d/task/*/comm", process->pid);
    glob_t threads = {0};
    bool found = false;
    if (glob(pattern, GLOB_NOSORT, NULL, &threads) == 0)
        for (size_t i = 0; i < threads.gl_pathc && !found; i++)
            found = contains(proc_read(AT_FDCWD, threads.gl_pathv[i]), "VM Thread\n");
    globfree(&threads);
    return found;
}

/* Only HotSpot exports this. The names of a library's symbols are near its start. */
static bool library_is_hotspot(const struct process *process, const jr_bytes *maps)
{
    const char *name = proc_find(maps, JVM_LIBRARY);
    const char *line = memrchr(maps->items, '\n', (size_t)(name - (const char *)maps->items));
    const char *start = strchr(line != NULL ? line : (const char *)maps->items, '/');
    char *path = strndup(start, (size_t)(name - start) + strlen(JVM_LIBRARY));
    const int library = path != NULL ? root_open_regular(&process->root, path) : -1;
    free(path);
    return contains(proc_read_descriptor(library, SYMBOL_NAMES_END), "gHotSpotVMStructs");
}

/* Other JVMs have a libjvm.so too, and answer SIGQUIT with a dump. An upgrade may have removed it.
 */
static bool is_hotspot(const struct process *process, const jr_bytes *maps)
{
    return maps->count == 0 || library_is_hotspot(process, maps) || has_jvm_thread(process) ||
           contains(read_counters(process, maps), CAPABILITIES_COUNTER);
}

/* Asking a JVM that takes no attach would make it print a thread dump. */
static bool allows_attach(struct process *process, const jr_bytes *maps)
{
    const jr_bytes counters = read_counters(process, maps);
    const char *counter = proc_find(&counters, CAPABILITIES_COUNTER);
    process->is_starting = counters.count > 0 && counter == NULL;
    const size_t left =
        counter == NULL ? 0 : counters.count - (size_t)(counter - (char *)counters.items);
    const bool allows = left > sizeof CAPABILITIES_COUNTER
                            ? counter[sizeof CAPABILITIES_COUNTER] != '0'
                            : !contains(read_proc_file(process, "cmdline"), NO_ATTACH_FLAG) &&
                                  !contains(read_proc_file(process, "environ"), NO_ATTACH_FLAG);
    free(counters.items);
    return allows;
}

/* As Alpine names it, or as Debian does. */
static bool uses_musl(const jr_bytes *maps)
{
    return proc_find(maps, "/ld-musl-") != NULL || proc_find(maps, "-musl/libc.so") != NULL;
}

static bool has_our_libc(const jr_bytes *maps)
{
#ifdef __GLIBC__
    return !uses_musl(maps);
#else
    return maps->count == 0 || uses_musl(maps);
#endif
}

static bool take_maps(struct process *process, const jr_bytes *maps, struct jr_error *error)
{
    if (maps->count > 0 ? proc_find(maps, JVM_LIBRARY) == NULL : !has_jvm_thread(process))
        return process_check_running(process, error) &&
               jr_fail(error, JR_ERROR_FOREIGN, "--pid %d: is not a JVM; jps lists your JVMs",
                       process->pid);
    if (!has_our_libc(maps))
        return jr_fail(error, JR_ERROR_FOREIGN,
                       "--pid %d: runs on %s, which this build of the agent cannot load in; use an "
                       "image that is based on %s",
                       process->pid, uses_musl(maps) ? "musl, as in Alpine" : "glibc",
                       uses_musl(maps) ? "glibc" : "musl");
    if (!is_hotspot(process, maps))
        return jr_fail(
            error, JR_ERROR_FOREIGN,
            "--pid %d: is a JVM other than HotSpot, such as OpenJ9; JRastro needs HotSpot",
            process->pid);
    process->has_agent =
        proc_find(maps, "/libJRastro.so") != NULL || proc_find(maps, "/.libJRastro.so-") != NULL;
    return allows_attach(process, maps) ||
           jr_fail(error, JR_ERROR_FOREIGN,
                   "--pid %d: attaching is disabled; start the JVM without " NO_ATTACH_FLAG
                   ", or under jrastro-record",
                   process->pid);
}

bool process_inspect(struct process *process, struct jr_error *error)
{
    const jr_bytes maps = read_proc_file(process, "maps");
    const bool is_fit = take_maps(process, &maps, error) && process_check_running(process, error);
    free(maps.items);
    return is_fit;
}

bool process_open(struct process *process, pid_t pid, struct jr_error *error)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "/proc/%d", pid);
    *process = (struct process){.pid = pid,
                                .proc = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC),
                                .root.folder = -1,
                                .tmp = -1};
    const jr_bytes status = proc_read(process->proc, "status");
    const bool is_fit = take_status(process, &status, error) &&
                        process_check_running(process, error) && open_root(process, error) &&
                        process_inspect(process, error);
    free(status.items);
    return is_fit;
}

void process_close(struct process *process)
{
    (void)close(process->tmp);
    (void)close(process->root.folder);
    (void)close(process->proc);
    free(process->root.owner.groups.items);
}
