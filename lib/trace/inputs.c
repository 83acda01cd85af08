#include "trace/inputs.h"

#include "base/files.h"
#include "base/strings.h"
#include "format/raw.h"
#include "format/snapshot.h"
#include "trace/legacy/records.h"
#include "trace/raw/status.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* A run's directory may itself lie in one for each host, and those in another. */
enum {
    DEEPEST_SEARCH = 4
};

static bool add(jr_inputs *inputs, enum jr_input_kind kind, const char *path,
                struct jr_error *error)
{
    /* A pipe can be read only once. Other repeats are noticed by what they hold. */
    for (size_t i = 0; kind == JR_INPUT_MERGED && i < inputs->count; i++)
        if (strcmp(inputs->items[i].path, path) == 0)
            return true;
    struct stat status;
    const bool is_stream =
        kind == JR_INPUT_MERGED &&
        (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode));
    char *copy = strdup(path);
    if (copy != NULL && JR_PUSH(*inputs, (struct jr_input){kind, copy, is_stream}))
        return true;
    free(copy);
    return jr_fail_memory(error);
}

static bool add_file(jr_inputs *inputs, const char *path, struct jr_error *error)
{
    return add(inputs, jr_legacy_recognise(path) ? JR_INPUT_2006 : JR_INPUT_MERGED, path, error);
}

static bool is_trace_file(const char *path)
{
    struct stat status;
    return (jr_has_suffix(path, ".rst") || jr_has_suffix(path, ".rst.gz")) &&
           stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

/* Returns how many inputs it found. */
static size_t search(jr_inputs *inputs, const char *directory, size_t depth, struct jr_error *error)
{
    if (jr_status_has_begun(directory))
        return add(inputs, JR_INPUT_RAW, directory, error);
    /* A run's snapshots repeat parts of it. */
    if (depth > 0 && jr_is_snapshots_folder(directory))
        return 0;
    struct dirent **entries = NULL;
    const int count =
        depth < DEEPEST_SEARCH ? scandir(directory, &entries, is_visible, versionsort) : 0;
    size_t found = 0;
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%s%s%s", directory,
                     jr_has_suffix(directory, "/") ? "" : "/", entries[i]->d_name) < PATH_MAX)
            found += is_trace_file(path) ? add_file(inputs, path, error)
                                         : search(inputs, path, depth + 1, error);
        free(entries[i]);
    }
    free(entries);
    return found;
}

bool jr_inputs_add(jr_inputs *inputs, const char *path, struct jr_error *error)
{
    struct stat status = {0};
    if (strcmp(path, "-") != 0 && stat(path, &status) != 0)
        return jr_fail(error, JR_ERROR_MISSING, "%s: cannot open: %m; check the path", path);
    if (S_ISDIR(status.st_mode))
        return search(inputs, path, 0, error) > 0
                   ? !jr_failed(error)
                   : jr_fail(error, JR_ERROR_EMPTY,
                             "%s: empty: no JVM recorded anything there; give the directory that "
                             "the agent wrote",
                             path);

    char directory[PATH_MAX];
    (void)snprintf(directory, sizeof directory, "%s", path);
    const char *parent = dirname(directory);
    if (jr_has_suffix(path, JR_RAW_SUFFIX) && jr_status_has_begun(parent))
        return add(inputs, JR_INPUT_RAW, parent, error);
    return S_ISREG(status.st_mode) ? add_file(inputs, path, error)
                                   : add(inputs, JR_INPUT_MERGED, path, error);
}

void jr_inputs_free(jr_inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++)
        free(inputs->items[i].path);
    free(inputs->items);
}

const char *jr_input_name(const struct jr_input *input)
{
    return strcmp(input->path, "-") == 0 ? "standard input" : input->path;
}

int jr_input_open(const struct jr_input *input, bool rewindable, struct jr_error *error)
{
    const int descriptor =
        strcmp(input->path, "-") == 0 ? dup(STDIN_FILENO) : open(input->path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        jr_fail(error, JR_ERROR_MISSING, "%s: cannot open: %m; %s", jr_input_name(input),
                errno == EMFILE ? "raise ulimit -n, or gunzip the inputs"
                                : "a trace is readable by its owner only");
        return -1;
    }
    if (!rewindable || lseek(descriptor, 0, SEEK_CUR) == 0)
        return descriptor;
    const int copy = jr_scratch_spool(descriptor, jr_input_name(input), error);
    (void)close(descriptor);
    return copy;
}

bool jr_run_paths_add(jr_run_paths *runs, const char *path, struct jr_error *error)
{
    char *copy = strdup(path);
    if (copy != NULL && JR_PUSH(*runs, copy))
        return true;
    free(copy);
    return jr_fail_memory(error);
}

/* A run is a merged file, or else the directory that holds its JVMs' own. */
static void add_runs_in(jr_run_paths *runs, const jr_inputs *inputs, const char *path,
                        struct jr_error *error)
{
    const size_t first = runs->count;
    for (size_t i = 0; i < inputs->count; i++) {
        char *run = inputs->items[i].path;
        if (inputs->items[i].kind != JR_INPUT_MERGED && strlen(run) > strlen(path))
            run = dirname(run);
        if (runs->count == first || strcmp(run, runs->items[runs->count - 1]) != 0)
            jr_run_paths_add(runs, run, error);
    }
}

bool jr_run_paths_search(jr_run_paths *runs, const char *path, struct jr_error *error)
{
    glob_t matches = {0};
    const bool is_pattern = access(path, F_OK) != 0 && glob(path, 0, NULL, &matches) == 0;
    for (size_t i = 0; i < (is_pattern ? matches.gl_pathc : 1); i++) {
        const char *match = is_pattern ? matches.gl_pathv[i] : path;
        jr_inputs inputs = {0};
        if (jr_inputs_add(&inputs, match, error))
            add_runs_in(runs, &inputs, match, error);
        jr_inputs_free(&inputs);
    }
    globfree(&matches);
    return !jr_failed(error);
}

void jr_run_paths_free(jr_run_paths *runs)
{
    for (size_t i = 0; i < runs->count; i++)
        free(runs->items[i]);
    free((void *)runs->items);
}
