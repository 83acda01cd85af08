#include "attach/root.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40 /* as in the kernel */
};

/* What to go back to. The real user id never changes, so the owner cannot signal or trace us. */
static struct {
    bool has_switched;
    uid_t user;
    gid_t group;
    int group_count;
    gid_t groups[NGROUPS_MAX];
} own;

static bool use_capabilities(bool enabled)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {{0}};
    if (syscall(SYS_capget, &header, sets) != 0)
        return false;
    for (size_t i = 0; i < JR_COUNT(sets); i++)
        sets[i].effective = enabled ? sets[i].permitted : 0;
    return syscall(SYS_capset, &header, sets) == 0;
}

/* Returns `result`, and keeps errno. */
static int act_as_self(int result)
{
    const int cause = errno;
    if (!use_capabilities(true) ||
        (own.has_switched && (seteuid(own.user) != 0 || setegid(own.group) != 0 ||
                              setgroups((size_t)own.group_count, own.groups) != 0)))
        abort();
    own.has_switched = false;
    errno = cause;
    return result;
}

/* Call act_as_self afterwards, even if this fails. */
static bool act_as_owner(const struct root *root)
{
    const struct credentials *owner = &root->owner;
    own.user = geteuid();
    own.group = getegid();
    if (owner->user != own.user || owner->group != own.group) {
        own.group_count = getgroups(NGROUPS_MAX, own.groups);
        own.has_switched = setgroups(owner->groups.count, owner->groups.items) == 0;
        if (!own.has_switched || setegid(owner->group) != 0 || seteuid(owner->user) != 0)
            return false;
    }
    return use_capabilities(false);
}

bool root_is_allowed(const struct root *root)
{
    return act_as_self(act_as_owner(root));
}

int root_open_at(const struct root *root, int folder, const char *name, int flags)
{
    return act_as_self(act_as_owner(root) ? openat(folder, name, flags | O_CLOEXEC, 0600) : -1);
}

void root_remove(const struct root *root, int folder, const char *name)
{
    (void)act_as_self(act_as_owner(root) ? unlinkat(folder, name, 0) : -1);
}

/* Returns `result`, and keeps errno. */
static int close_and_return(int descriptor, int result)
{
    const int cause = errno;
    (void)close(descriptor);
    errno = cause;
    return result;
}

/*
 * Walks `path` from the root, so that the kernel never follows a link or a `..`. On meeting either,
 * it rewrites the path without it and fails with EAGAIN. openat2 would do this, but needs
 * Linux 5.6.
 */
static int walk(const struct root *root, char path[static PATH_MAX])
{
    int file = fcntl(root->folder, F_DUPFD_CLOEXEC, 0);
    size_t parent = 0; /* where the previous name starts */
    for (size_t at = strspn(path, "/"); file >= 0 && path[at] != '\0';) {
        const size_t length = strcspn(path + at, "/");
        const size_t end = at + length;
        char name[PATH_MAX];
        char link[PATH_MAX] = "";
        (void)snprintf(name, sizeof name, "%.*s", (int)length, path + at);
        const bool goes_up = strcmp(name, "..") == 0;
        if (!goes_up)
            file = close_and_return(file, root_open_at(root, file, name, O_PATH | O_NOFOLLOW));
        if (goes_up || (file >= 0 && readlinkat(file, "", link, sizeof link - 1) > 0)) {
            const size_t kept = goes_up ? parent : *link == '/' ? 0 : at;
            char rewritten[PATH_MAX];
            const int size = snprintf(rewritten, sizeof rewritten, "%.*s%s%s", (int)kept, path,
                                      link, path + end);
            memcpy(path, rewritten, strlen(rewritten) + 1);
            errno = size < PATH_MAX ? EAGAIN : ENAMETOOLONG;
            return close_and_return(file, -1);
        }
        if (strcmp(name, ".") != 0)
            parent = at;
        at = end + strspn(path + end, "/");
    }
    return file;
}

int root_resolve(const struct root *root, const char *path)
{
    char current[PATH_MAX];
    (void)snprintf(current, sizeof current, "%s", path);
    for (int32_t links = 0; links < MOST_LINKS; links++) {
        const int file = walk(root, current);
        if (file >= 0 || errno != EAGAIN)
            return file;
    }
    errno = ELOOP;
    return -1;
}

/* A path to what a descriptor stands for, or to a name in it. It fits a socket's address. */
static struct sockaddr_un path_through(int descriptor, const char *name)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    (void)snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d%s%s", descriptor,
                   *name != '\0' ? "/" : "", name);
    return address;
}

static bool has_type(int descriptor, mode_t type)
{
    struct stat file;
    errno = EINVAL;
    return fstat(descriptor, &file) == 0 && (file.st_mode & S_IFMT) == type;
}

int root_open_regular(const struct root *root, const char *path)
{
    const int file = root_resolve(root, path);
    if (file < 0)
        return -1;
    const struct sockaddr_un again = path_through(file, "");
    return close_and_return(
        file, has_type(file, S_IFREG)
                  ? root_open_at(root, AT_FDCWD, again.sun_path, O_RDONLY | O_NONBLOCK)
                  : -1);
}

int root_connect(const struct root *root, int folder, const char *name)
{
    const int file = root_open_at(root, folder, name, O_PATH | O_NOFOLLOW);
    if (file < 0)
        return -1;
    const struct sockaddr_un address = path_through(file, "");
    const int connection = has_type(file, S_IFSOCK)
                               ? socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)
                               : -1;
    if (connection >= 0 &&
        !act_as_self(act_as_owner(root) &&
                     connect(connection, (const struct sockaddr *)&address, sizeof address) == 0))
        return close_and_return(file, close_and_return(connection, -1));
    return close_and_return(file, connection);
}

int root_listen(const struct root *root, int folder, const char *name)
{
    const struct sockaddr_un address = path_through(folder, name);
    const int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (listener < 0)
        return -1;
    const mode_t mask = umask(0077);
    const bool listens =
        act_as_self(act_as_owner(root) &&
                    bind(listener, (const struct sockaddr *)&address, sizeof address) == 0 &&
                    listen(listener, SOMAXCONN) == 0);
    umask(mask);
    return listens ? listener : close_and_return(listener, -1);
}

bool root_shares(const struct root *root, const char *path, int mode)
{
    const int file = root_resolve(root, path);
    if (file < 0)
        return false;
    struct stat ours;
    struct stat theirs;
    const struct sockaddr_un again = path_through(file, "");
    return close_and_return(
        file, stat(path, &ours) == 0 && fstat(file, &theirs) == 0 && ours.st_dev == theirs.st_dev &&
                  ours.st_ino == theirs.st_ino &&
                  act_as_self(act_as_owner(root) &&
                              faccessat(AT_FDCWD, again.sun_path, mode, AT_EACCESS) == 0));
}

struct temporary_name root_temporary_name(const char *prefix)
{
    uint64_t number = (uint64_t)getpid();
    (void)!getrandom(&number, sizeof number, 0);
    struct temporary_name name;
    (void)snprintf(name.text, sizeof name.text, ".%s-%016" PRIx64, prefix, number);
    return name;
}
