#include "attach/agent_file.h"

#include "attach/proc.h"
#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* Also its soname, by which a JVM finds whichever copy it has loaded. */
#define AGENT_FILE "libJRastro.so"

char *agent_file_locate(struct jr_error *error)
{
    /* In the build tree, then as installed. Both are relative, so an installed tree can move. */
    static const char *const folders[] = {".", LIBDIR_FROM_BINDIR};
    char self[PATH_MAX];
    if (realpath("/proc/self/exe", self) == NULL) {
        jr_fail(error, JR_ERROR_SYSTEM, "/proc/self/exe: %m; mount /proc to find " AGENT_FILE);
        return NULL;
    }
    const char *home = dirname(self);
    for (size_t i = 0; i < JR_COUNT(folders); i++) {
        char candidate[2 * PATH_MAX];
        (void)snprintf(candidate, sizeof candidate, "%s/%s/" AGENT_FILE, home, folders[i]);
        char *path = realpath(candidate, NULL);
        if (path != NULL)
            return path;
    }
    jr_fail(error, JR_ERROR_MISSING,
            "%s/" LIBDIR_FROM_BINDIR "/" AGENT_FILE ": the agent is missing; install JRastro again",
            home);
    return NULL;
}

static bool allows_execution(int folder)
{
    struct statvfs mount;
    errno = EPERM;
    return fstatvfs(folder, &mount) == 0 && (mount.f_flag & ST_NOEXEC) == 0;
}

/* False with errno set. */
static bool copy_into(struct agent_file *file, const char *folder, const jr_bytes *contents,
                      const struct process *process)
{
    (void)snprintf(file->path, sizeof file->path, "%s/%s", folder, file->name.text);
    file->folder = root_resolve(&process->root, folder);
    const int copy = file->folder >= 0 && allows_execution(file->folder)
                         ? root_open_at(&process->root, file->folder, file->name.text,
                                        O_WRONLY | O_CREAT | O_EXCL)
                         : -1;
    const bool written = copy >= 0 && jr_write_all(copy, contents->items, contents->count - 1);
    if (copy >= 0 && close(copy) == 0 && written)
        return true;
    const int cause = errno;
    agent_file_remove(file, process);
    file->folder = -1;
    errno = cause;
    return false;
}

bool agent_file_provide(struct agent_file *file, const char *agent, const struct process *process,
                        struct jr_error *error)
{
    static const char *const folders[] = {"/tmp", "/var/tmp", "/dev/shm", "/dev", "/run"};
    *file = (struct agent_file){.folder = -1, .name = root_temporary_name(AGENT_FILE)};
    (void)snprintf(file->path, sizeof file->path, "%s", process->has_agent ? AGENT_FILE : agent);
    if (process->has_agent || root_shares(&process->root, agent, R_OK))
        return true;
    const jr_bytes contents = proc_read(AT_FDCWD, agent);
    if (contents.count == 0)
        return jr_fail(error, JR_ERROR_MISSING, "%s: cannot read: %m; install JRastro again",
                       agent);
    bool copied = copy_into(file, folders[0], &contents, process);
    const int cause = errno;
    for (size_t i = 1; i < JR_COUNT(folders) && !copied; i++)
        copied = copy_into(file, folders[i], &contents, process);
    free(contents.items);
    return copied ||
           jr_fail(error, JR_ERROR_WRITE,
                   "--pid %d: cannot see the agent, and its /tmp takes no copy: %s; give it a /tmp "
                   "with room and without noexec, or mount %s at that same path",
                   process->pid, cause == EPERM ? "it is mounted noexec" : strerror(cause), agent);
}

void agent_file_remove(const struct agent_file *file, const struct process *process)
{
    if (file->folder < 0)
        return;
    root_remove(&process->root, file->folder, file->name.text);
    (void)close(file->folder);
}
