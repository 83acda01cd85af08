#include "tools/record/jvms.h"

#include "base/strings.h"
#include "base/units.h"
#include "format/values.h"
#include "trace/raw/status.h"

#include <dirent.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const uint64_t poll_interval = 10 * JR_MILLISECOND;
static const uint64_t time_to_stop = 10 * JR_SECOND;

static bool add_if_jvm(jvm_folders *jvms, const char *raw_directory, const char *name)
{
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return true;
    char *folder = jr_sprintf("%s/%s", raw_directory, name);
    if (folder == NULL)
        return false;
    const bool is_jvm = jr_status_exists(folder);
    if (is_jvm && JR_PUSH(*jvms, folder))
        return true;
    free(folder);
    return !is_jvm;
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

static bool is_writing(const char *folder)
{
    struct jr_raw_status status;
    return jr_status_read(folder, &status, &(struct jr_error){0}) &&
           status.ending == JR_ENDING_RUNNING;
}

bool jvms_are_writing(const jvm_folders *jvms)
{
    for (size_t i = 0; i < jvms->count; i++)
        if (is_writing(jvms->items[i]))
            return true;
    return false;
}

bool jvms_await(const jvm_folders *jvms, uint64_t nanoseconds)
{
    uint64_t waited = 0;
    for (size_t i = 0; i < jvms->count; i++) {
        for (; jr_status_is_held(jvms->items[i]); waited += poll_interval) {
            if (waited >= nanoseconds)
                return false;
            (void)usleep((useconds_t)(poll_interval / JR_MICROSECOND));
        }
    }
    return true;
}

bool jvms_stop(const jvm_folders *jvms)
{
    bool all_asked = true;
    for (size_t i = 0; i < jvms->count; i++)
        if (jr_status_is_held(jvms->items[i]) && !jr_status_request_stop(jvms->items[i]))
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
