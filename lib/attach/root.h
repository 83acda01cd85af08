/*
 * The files of another process, which may be hostile. A path is resolved inside that process's root
 * directory, whatever its links say, and each access is made as its user, with no capability.
 * On failure, these set errno and return -1 or false.
 */
#ifndef JR_ATTACH_ROOT_H
#define JR_ATTACH_ROOT_H

#include "base/array.h"

#include <sys/types.h>

struct credentials {
    uid_t user;
    gid_t group;
    JR_ARRAY(gid_t) groups;
};

struct root {
    int folder;
    struct credentials owner;
};

/* Whether this process may take on the owner's credentials, as only root may another user's. */
bool root_is_allowed(const struct root *root);

/* An O_PATH descriptor, which opens no device or pipe. */
int root_resolve(const struct root *root, const char *path);
/* A descriptor to read with, if the path leads to a regular file. */
int root_open_regular(const struct root *root, const char *path);

/* These work on one name in a folder that root_resolve gave. */
int root_open_at(const struct root *root, int folder, const char *name, int flags);
void root_remove(const struct root *root, int folder, const char *name);
/* A non-blocking stream socket. */
int root_connect(const struct root *root, int folder, const char *name);
/* Makes a packet socket that only the owner can connect to. */
int root_listen(const struct root *root, int folder, const char *name);

/* Whether the owner finds our file under the same absolute path. `mode` is as for access. */
bool root_shares(const struct root *root, const char *path, int mode);

struct temporary_name {
    char text[40];
};

/* A hidden name that no one can guess. */
struct temporary_name root_temporary_name(const char *prefix);

#endif
