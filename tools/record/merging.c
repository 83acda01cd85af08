#include "tools/record/merging.h"

#include "merge/merge.h"
#include "tools/common/progress.h"
#include "tools/common/reading.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool sync_path(const char *path)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    /* Some file systems cannot sync a directory. */
    const bool synced = fsync(descriptor) == 0 || errno == EINVAL;
    return close(descriptor) == 0 && synced;
}

static bool make_durable(const char *path)
{
    char folder[PATH_MAX];
    (void)snprintf(folder, sizeof folder, "%s", path);
    if (sync_path(path) && sync_path(dirname(folder)))
        return true;
    command_say("%s: cannot write to the disk: %m; free some space, or write elsewhere", path);
    return false;
}

bool merge_durably(const char *raw, const char *output)
{
    const char *const inputs[] = {raw};
    struct reading reading = {
        .source = {.inputs = inputs, .input_count = 1, .progress = progress_show},
        .output_path = output,
        .writes_a_trace = true,
    };
    if (reading_open(&reading))
        jr_merge(reading.trace, &reading.selection, reading.output);
    return reading_close(&reading) == EXIT_SUCCESS && make_durable(output);
}
