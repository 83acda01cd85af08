#include "tools/record/jvms.h"

#include "base/units.h"
#include "format/raw.h"
#include "format/values.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

static const uint64_t poll_interval = 10 * JR_MILLISECOND;
static const uint64_t time_to_stop = 10 * JR_SECOND;

static int open_status(const char *folder)
{
    char path[2 * PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/" JR_STATUS_FILE, folder);
    return open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
}

static bool add_if_jvm(jvm_folders *jvms, const char *raw_directory, const char *name)
{
    char *folder = NULL;
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return true;
    if (asprintf(&folder, "%s/%s", raw_directory, name) < 0)
        return false;
    const int status = open_status(folder);
    if (status >= 0) {
        (void)close(status);
        if (JR_PUSH(*jvms, folder))
            return true;
    }
    free(folder);
    return status < 0;
}

bool jvms_find(jvm_folders *jvms, const char *raw_directory, struct jr_error *error)
{
    DIR *directory = opendir(raw_directory);
    if (directory == NULL)
        return jr_fail(error, JR_ERROR_MISSING,
                       "%s: cannot open: %m; record to a place that the command leaves alone",
                       raw_directory);
    bool listed = true;
    for (const struct dirent *entry; listed && (entry = readdir(directory)) != NULL;)
        listed = add_if_jvm(jvms, raw_directory, entry->d_name);
    (void)closedir(directory);
    return listed || jr_fail_memory(error);
}

void jvms_free(jvm_folders *jvms)
{
    for (size_t i = 0; i < jvms->count; i++)
        free(jvms->items[i]);
    free(jvms->items);
}

static bool is_recording(const char *folder)
{
    const int status = open_status(folder);
    if (status < 0)
        return false;
    const bool locked = flock(status, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    (void)close(status);
    return locked;
}

static bool has_ended(const char *folder)
{
    uint32_t ending = JR_ENDING_KILLED;
    const int status = open_status(folder);
    if (status < 0)
        return true;
    const ssize_t size =
        pread(status, &ending, sizeof ending, offsetof(struct jr_raw_status, ending));
    (void)close(status);
    return size != sizeof ending || ending != JR_ENDING_KILLED;
}

bool jvms_are_writing(const jvm_folders *jvms)
{
    for (size_t i = 0; i < jvms->count; i++)
        if (is_recording(jvms->items[i]) && !has_ended(jvms->items[i]))
            return true;
    return false;
}

bool jvms_await(const jvm_folders *jvms, uint64_t nanoseconds)
{
    uint64_t waited = 0;
    for (size_t i = 0; i < jvms->count; i++) {
        for (; is_recording(jvms->items[i]); waited += poll_interval) {
            if (waited >= nanoseconds)
                return false;
            (void)usleep((useconds_t)(poll_interval / JR_MICROSECOND));
        }
    }
    return true;
}

static bool request_stop(const char *folder)
{
    const uint32_t yes = 1;
    const int status = open_status(folder);
    if (status < 0)
        return false;
    const ssize_t written =
        pwrite(status, &yes, sizeof yes, offsetof(struct jr_raw_status, stop_requested));
    (void)close(status);
    return written == sizeof yes;
}

bool jvms_stop(const jvm_folders *jvms)
{
    bool all_asked = true;
    for (size_t i = 0; i < jvms->count; i++)
        if (is_recording(jvms->items[i]) && !request_stop(jvms->items[i]))
            all_asked = false;
    return jvms_await(jvms, time_to_stop) && all_asked;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

bool jvms_remove(const jvm_folders *jvms, const char *raw_directory)
{
    enum {
        OPEN_FOLDERS = 4
    };
    for (size_t i = 0; i < jvms->count; i++)
        if (nftw(jvms->items[i], remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT) != 0)
            return false;
    return rmdir(raw_directory) == 0;
}
