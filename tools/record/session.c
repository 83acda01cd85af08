#include "tools/record/session.h"

#include "base/files.h"
#include "base/strings.h"
#include "format/raw.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FOLDER_FLAGS = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC,
    /* Leaves room for the names inside the raw directory. */
    LONGEST_PATH = PATH_MAX - 2 * NAME_MAX
};

static bool name_files(struct session *session, const char *output, struct jr_error *error)
{
    int length = (int)strnlen(output, LONGEST_PATH);
    if (length == 0 || strcmp(output, "-") == 0)
        return jr_fail(error, JR_ERROR_USAGE, "--output: give a file name, such as run.rst");
    if (length == LONGEST_PATH)
        return jr_fail(error, JR_ERROR_USAGE, "--output: the path is too long; shorten it");
    while (!session->merges && length > 1 && output[length - 1] == '/')
        length--;
    (void)snprintf(session->output, PATH_MAX, "%.*s", length, output);
    (void)snprintf(session->raw, PATH_MAX, "%.*s%s", length, output, session->merges ? ".d" : "");
    if (jr_has_suffix(session->output, JR_RAW_SUFFIX) || jr_has_suffix(session->output, ".gz"))
        return jr_fail(error, JR_ERROR_USAGE,
                       "--output: a trace's name cannot end in " JR_RAW_SUFFIX " or .gz; use .rst");
    return true;
}

static bool make_way_for_output(const struct session *session, struct jr_error *error)
{
    struct stat old;
    if (stat(session->output, &old) != 0)
        return true;
    if (!S_ISREG(old.st_mode) && session->merges)
        return jr_fail(error, JR_ERROR_WRITE, "%s: is %s; choose another --output", session->output,
                       S_ISDIR(old.st_mode) ? "a directory, perhaps an unmerged run" : "no file");
    /* A merge replaces the old file only once the new one is whole. */
    if (S_ISREG(old.st_mode) && !session->merges)
        (void)unlink(session->output);
    return true;
}

static bool is_empty(const char *path)
{
    enum {
        SELF_AND_PARENT = 2
    };
    DIR *directory = opendir(path);
    if (directory == NULL)
        return false;
    int entries = 0;
    while (entries <= SELF_AND_PARENT && readdir(directory) != NULL)
        entries++;
    (void)closedir(directory);
    return entries <= SELF_AND_PARENT;
}

static bool make_raw_directory(struct session *session, struct jr_error *error)
{
    const char *path = session->raw;
    const bool is_new = mkdir(path, 0700) == 0;
    if (!is_new && errno != EEXIST)
        return jr_fail(error, JR_ERROR_WRITE, "%s: cannot create: %m; choose another --output",
                       path);
    struct stat folder;
    session->folder = open(path, FOLDER_FLAGS);
    /* NFS and FAT may give a new directory another owner. */
    if (fstat(session->folder, &folder) != 0 || (!is_new && folder.st_uid != geteuid()))
        return jr_fail(error, JR_ERROR_WRITE,
                       "%s: is not a directory of your own; choose another --output", path);
    return is_empty(path) ||
           jr_fail(error, JR_ERROR_WRITE,
                   "%s: is not empty, and may hold an unmerged run; keep that with jrastro-merge "
                   "and remove it, or choose another --output",
                   path);
}

static bool write_config(struct session *session, const char *options, struct jr_error *error)
{
    char raw[PATH_MAX];
    if (realpath(session->raw, raw) == NULL ||
        snprintf(session->config, PATH_MAX, "%s/" SESSION_FILE, raw) >= PATH_MAX ||
        strpbrk(raw, "\r\n") != NULL)
        return jr_fail(error, JR_ERROR_WRITE,
                       "%s: its full path is too long or has a line break; choose another --output",
                       session->raw);
    /* Of two runs that start together, only one can create this. */
    const int file =
        openat(session->folder, SESSION_FILE, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return jr_fail(error, JR_ERROR_WRITE, "%s: cannot create: %m; choose another --output",
                       session->config);
    /* The slash keeps a last blank of the name from being trimmed. */
    const bool written = dprintf(file, "out=%s/\n%s", raw, options) >= 0;
    if (close(file) == 0 && written)
        return true;
    jr_fail(error, JR_ERROR_WRITE, "%s: cannot write: %m; free some space", session->config);
    session_close(session);
    return false;
}

bool session_open(struct session *session, const char *output, bool merges, const char *options,
                  struct jr_error *error)
{
    session->merges = merges;
    if (!name_files(session, output, error) || !jr_check_folders(session->raw, error) ||
        !make_way_for_output(session, error) || !make_raw_directory(session, error))
        return false;
    if (write_config(session, options, error))
        return true;
    (void)rmdir(session->raw);
    return false;
}

void session_close(const struct session *session)
{
    (void)unlinkat(session->folder, SESSION_FILE, 0);
}

/* Has `remove` deal with each name in a folder, and closes the folder. */
static void for_each_entry(int folder, void (*remove)(int folder, const char *name))
{
    DIR *entries = folder < 0 ? NULL : fdopendir(folder);
    if (entries == NULL)
        return;
    for (const struct dirent *entry; (entry = readdir(entries)) != NULL;)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            remove(folder, entry->d_name);
    (void)closedir(entries);
}

static void remove_raw_file(int folder, const char *name)
{
    if (jr_has_suffix(name, JR_RAW_SUFFIX))
        (void)unlinkat(folder, name, 0);
}

static void remove_jvm_folder(int folder, const char *name)
{
    for_each_entry(openat(folder, name, FOLDER_FLAGS), remove_raw_file);
    (void)unlinkat(folder, name, AT_REMOVEDIR);
}

bool session_remove(const struct session *session)
{
    session_close(session);
    for_each_entry(openat(session->folder, ".", FOLDER_FLAGS), remove_jvm_folder);
    return rmdir(session->raw) == 0;
}
