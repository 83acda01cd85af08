#include "tools/record/jvms.h"

#include "attach/deadline.h"
#include "base/strings.h"
#include "format/values.h"
#include "trace/raw/status.h"

#include <dirent.h>
#include <stdlib.h>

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
    const uint64_t deadline = monotonic_now() + nanoseconds;
    for (size_t i = 0; i < jvms->count; i++)
        while (jr_status_is_held(jvms->items[i]))
            if (!pause_before(deadline))
                return false;
    return true;
}

void jvms_request_stop(const jvm_folders *jvms)
{
    for (size_t i = 0; i < jvms->count; i++)
        if (jr_status_is_held(jvms->items[i]))
            (void)jr_status_request_stop(jvms->items[i]);
}
