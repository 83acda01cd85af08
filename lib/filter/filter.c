#include "filter/filter.h"

#include "base/glob.h"
#include "base/wall_time.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef bool matcher(const struct jr_catalogue *catalogue, size_t id, const char *glob);

static bool matches_number(const char *glob, uint64_t number)
{
    char text[24];
    (void)snprintf(text, sizeof text, "%" PRIu64, number);
    return *glob >= '0' && *glob <= '9' && jr_glob_match(glob, text);
}

static bool matches_jvm(const struct jr_catalogue *catalogue, size_t id, const char *glob)
{
    const struct jr_jvm *jvm = &catalogue->jvms.items[id];
    return jr_glob_match(glob, jvm->label) || jr_glob_match(glob, jr_name(catalogue, jvm->host)) ||
           jr_glob_match(glob, jr_name(catalogue, jvm->main_class)) ||
           matches_number(glob, jvm->pid);
}

static bool matches_thread(const struct jr_catalogue *catalogue, size_t id, const char *glob)
{
    const struct jr_thread *thread = &catalogue->threads.items[id];
    struct jr_short_text spare;
    return thread->kind != JR_THREAD_SYSTEM &&
           (jr_glob_match(glob, jr_thread_label(thread, &spare)) ||
            matches_number(glob, thread->java_id));
}

static bool matches_method(const struct jr_catalogue *catalogue, size_t id, const char *glob)
{
    const struct jr_method *method = &catalogue->methods.items[id];
    return jr_glob_match_method(glob, jr_name(catalogue, method->class_name),
                                jr_name(catalogue, method->name));
}

struct table {
    const struct jr_catalogue *catalogue;
    matcher *matches;
    size_t count;
};

static void mark(struct jr_selection *selection, struct table table, const char *const *globs,
                 bool *wanted, bool value)
{
    for (; globs != NULL && *globs != NULL; globs++) {
        bool matched = false;
        for (size_t id = 1; id < table.count; id++) {
            if (table.matches(table.catalogue, id, *globs)) {
                wanted[id] = value;
                matched = true;
            }
        }
        if (!matched && selection->unmatched == NULL)
            selection->unmatched = *globs;
    }
}

/* With no globs, all are wanted. */
static bool *choose(struct jr_selection *selection, struct table table, const char *const *globs)
{
    bool *wanted = calloc(table.count, sizeof *wanted);
    for (size_t id = 0; wanted != NULL && globs == NULL && id < table.count; id++)
        wanted[id] = true;
    if (wanted != NULL)
        mark(selection, table, globs, wanted, true);
    return wanted;
}

static uint64_t resolve_time_of_day(const char *option, const char *text,
                                    const struct jr_catalogue *catalogue, struct jr_error *error)
{
    const uint64_t origin = catalogue->origin;
    uint64_t wall = origin;
    if (origin == 0)
        jr_fail(error, JR_ERROR_USAGE,
                "%s: this trace's clock was not set, so give a time since its start", option);
    else
        jr_find_wall_time(option, text, origin + catalogue->start, origin + catalogue->end, &wall,
                          error);
    return wall - origin;
}

static uint64_t resolve(const char *option, struct jr_bound bound, uint64_t usual,
                        const struct jr_catalogue *catalogue, struct jr_error *error)
{
    if (!bound.given)
        return usual;
    if (bound.time_of_day != NULL)
        return resolve_time_of_day(option, bound.time_of_day, catalogue, error);
    const uint64_t time =
        bound.from_end ? catalogue->end - JR_MIN(bound.time, catalogue->end) : bound.time;
    return JR_MAX(time, catalogue->start);
}

static bool select_window(struct jr_selection *selection, const struct jr_filter *filter,
                          const struct jr_catalogue *catalogue, struct jr_error *error)
{
    selection->from = resolve("--from", filter->from, catalogue->start, catalogue, error);
    selection->to =
        JR_MIN(resolve("--to", filter->to, catalogue->end, catalogue, error), catalogue->end);
    if (selection->from > catalogue->end)
        return jr_fail(error, JR_ERROR_USAGE, "--from %s is after the trace, which ends at %s",
                       jr_format_time(selection->from).text, jr_format_time(catalogue->end).text);
    if (selection->from > selection->to)
        return jr_fail(error, JR_ERROR_USAGE, "--from %s is after --to %s",
                       jr_format_time(selection->from).text, jr_format_time(selection->to).text);
    return !jr_failed(error);
}

static void narrow_threads_to_jvms(struct jr_selection *selection,
                                   const struct jr_catalogue *catalogue)
{
    for (size_t id = 1; id < catalogue->jvms.count; id++)
        selection->jvms[id] &= (catalogue->jvms.items[id].flaws & JR_FLAW_LEFT_OUT) == 0;
    selection->all_threads = true;
    for (size_t id = 1; id < catalogue->threads.count; id++) {
        const struct jr_thread *thread = &catalogue->threads.items[id];
        /* A filtered merge leaves such a blank entry for each thread that it left out. */
        const bool is_blank = thread->kind != JR_THREAD_SYSTEM && thread->name == NULL &&
                              thread->end == 0 && thread->calls == 0;
        selection->threads[id] = selection->jvms[thread->jvm] && !is_blank &&
                                 (selection->threads[id] || thread->kind == JR_THREAD_SYSTEM);
        selection->all_threads &= selection->threads[id] || is_blank;
    }
}

bool jr_select(struct jr_selection *selection, const struct jr_filter *filter,
               const struct jr_catalogue *catalogue, struct jr_error *error)
{
    *selection =
        (struct jr_selection){.filter = *filter,
                              .min_duration = filter->min_duration,
                              .all_methods = filter->includes == NULL && filter->excludes == NULL};
    const struct table methods = {catalogue, matches_method, catalogue->methods.count};
    selection->jvms = choose(
        selection, (struct table){catalogue, matches_jvm, catalogue->jvms.count}, filter->jvms);
    selection->threads =
        choose(selection, (struct table){catalogue, matches_thread, catalogue->threads.count},
               filter->threads);
    selection->methods = choose(selection, methods, filter->includes);
    selection->dropped_calls = calloc(catalogue->jvms.count, sizeof *selection->dropped_calls);
    if (selection->jvms == NULL || selection->threads == NULL || selection->methods == NULL ||
        selection->dropped_calls == NULL)
        return jr_fail_memory(error);
    mark(selection, methods, filter->excludes, selection->methods, false);
    narrow_threads_to_jvms(selection, catalogue);
    return select_window(selection, filter, catalogue, error);
}

const char *jr_filter_beyond(const struct jr_filter *filter, uint32_t kinds)
{
    const struct {
        const char *name;
        enum jr_filter_kind kind;
        bool is_given;
    } options[] = {
        {"--from", JR_BY_WINDOW, filter->from.given},
        {"--to", JR_BY_WINDOW, filter->to.given},
        {"--thread", JR_BY_THREAD, filter->threads != NULL},
        {"-i", JR_BY_METHOD, filter->includes != NULL},
        {"-x", JR_BY_METHOD, filter->excludes != NULL},
        {"--min-duration", JR_BY_DURATION, filter->min_duration > 0},
        {"--activity", JR_BY_ACTIVITY, filter->activities != 0},
    };
    for (size_t i = 0; i < JR_COUNT(options); i++)
        if (options[i].is_given && (kinds & options[i].kind) == 0)
            return options[i].name;
    return NULL;
}

void jr_selection_free(struct jr_selection *selection)
{
    free(selection->jvms);
    free(selection->threads);
    free(selection->methods);
    free(selection->dropped_calls);
}
