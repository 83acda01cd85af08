#include "agent/options/options.h"

#include "base/strings.h"
#include "base/units.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DEFAULT_OUT "run.rst.d"
#define DEFAULT_MAX_SIZE (UINT64_C(4) << 30)
#define DEFAULT_KEEP (30 * JR_SECOND)
#define DEFAULT_MAX_SNAPSHOTS 10
/* The agent looks at the clock for these about every 20 ms. */
#define SHORTEST_KEEP (100 * JR_MILLISECOND)
#define LONGEST_TIME (JR_SECOND * 3600 * 24 * 365)

/* No shell has seen the path, so a leading `~` is expanded here. For the caller to free. */
static char *expand_path(const char *option, const char *path, struct jr_error *error)
{
    const char *home = getenv("HOME");
    const bool is_in_home =
        path[0] == '~' && (path[1] == '/' || path[1] == '\0') && home != NULL && *home != '\0';
    if (!is_in_home && (path[0] == '~' || path[0] == '$')) {
        jr_fail(error, JR_ERROR_USAGE,
                "%s: cannot expand '%.200s'; give the full path, or put ./ before such a name",
                option, path);
        return NULL;
    }
    char *expanded = jr_sprintf("%s%s", is_in_home ? home : "", path + is_in_home);
    if (expanded == NULL)
        jr_fail_memory(error);
    return expanded;
}

static bool set_out(struct jr_options *options, const char *value, struct jr_error *error)
{
    free(options->out);
    options->out = expand_path("out", value, error);
    return options->out != NULL;
}

static bool read_config(struct jr_options *options, const char *value, struct jr_error *error)
{
    char *path = expand_path("config", value, error);
    const bool done = path != NULL && jr_read_lines(path, jr_options_take_line, options, error);
    free(path);
    return done;
}

static bool add_value(jr_strings *values, const char *option, const char *value,
                      struct jr_error *error)
{
    if (values->count == JR_MAX_VALUES)
        return jr_fail(error, JR_ERROR_USAGE, "%s: over the limit of %d values; give fewer", option,
                       JR_MAX_VALUES);
    char *copy = strdup(value);
    if (copy != NULL && JR_PUSH(*values, copy))
        return true;
    free(copy);
    return jr_fail_memory(error);
}

static bool add_glob(jr_strings *globs, const char *option, const char *glob,
                     struct jr_error *error)
{
    const char *separator = strstr(glob, "::");
    if (separator == glob || (separator != NULL && separator[2] == '\0'))
        return jr_fail(error, JR_ERROR_USAGE,
                       "%s: '%.200s' is no glob; give CLASS or CLASS::METHOD, as in *Dao::find*",
                       option, glob);
    return add_value(globs, option, glob, error);
}

static bool add_include(struct jr_options *options, const char *value, struct jr_error *error)
{
    return add_glob(&options->includes, "include", value, error);
}

static bool add_exclude(struct jr_options *options, const char *value, struct jr_error *error)
{
    return add_glob(&options->excludes, "exclude", value, error);
}

static bool add_watch(struct jr_options *options, const char *value, struct jr_error *error)
{
    const char *dot = strrchr(value, '.');
    if (dot == NULL || dot == value || dot[1] == '\0')
        return jr_fail(error, JR_ERROR_USAGE,
                       "watch: '%.200s' is no field; give CLASS.FIELD, as in com.acme.Bank.total",
                       value);
    return add_value(&options->watches, "watch", value, error);
}

bool jr_options_add_value_path(void *context, char *path, struct jr_error *error)
{
    struct jr_options *options = context;
    return jr_value_paths_add(&options->value_paths, options->value_globs.count - 1, path, error);
}

static bool add_value_spec(struct jr_options *options, const char *spec, struct jr_error *error)
{
    char *copy = strdup(spec);
    if (copy == NULL)
        return jr_fail_memory(error);
    char *paths = copy;
    const char *glob = jr_trim(strsep(&paths, "="));
    const size_t known = options->value_paths.count;
    const bool done =
        *glob != '\0' && add_glob(&options->value_globs, "values", glob, error) &&
        (paths != NULL ? jr_options_split(options, paths, ",+", jr_options_add_value_path, error)
                       : jr_options_add_value_path(options, NULL, error));
    free(copy);
    return (done && options->value_paths.count > known) ||
           (!jr_failed(error) &&
            jr_fail(error, JR_ERROR_USAGE,
                    "values: cannot use '%.200s'; give GLOB or GLOB=PATH,..., as in "
                    "Shop::handle=arg1.code,return",
                    spec));
}

static bool set_size(uint64_t *size, const char *option, const char *value, uint32_t least,
                     struct jr_error *error)
{
    return (jr_parse_size(value, size) && *size >= least) ||
           jr_fail(error, JR_ERROR_USAGE,
                   "%s: cannot use '%.200s'; give " JR_SIZE_HINT ", of at least %uK", option, value,
                   least >> 10);
}

static bool set_max_size(struct jr_options *options, const char *value, struct jr_error *error)
{
    return set_size(&options->max_size, "max-size", value, JR_SMALLEST_MAX_SIZE, error);
}

static bool set_ring(struct jr_options *options, const char *value, struct jr_error *error)
{
    return set_size(&options->ring, "ring", value, JR_SMALLEST_RING, error);
}

static bool set_min_duration(struct jr_options *options, const char *value, struct jr_error *error)
{
    return jr_parse_time(value, &options->min_duration) ||
           jr_fail(error, JR_ERROR_USAGE, "min-duration: cannot use '%.200s'; give " JR_TIME_HINT,
                   value);
}

static bool set_time(uint64_t *time, const char *option, const char *value, uint64_t least,
                     struct jr_error *error)
{
    return (jr_parse_time(value, time) && *time >= least && *time <= LONGEST_TIME) ||
           jr_fail(error, JR_ERROR_USAGE,
                   "%s: cannot use '%.200s'; give " JR_TIME_HINT ", from %s to a year", option,
                   value, jr_format_time(least).text);
}

static bool set_keep(struct jr_options *options, const char *value, struct jr_error *error)
{
    return set_time(&options->keep, "keep", value, SHORTEST_KEEP, error);
}

static bool set_trigger(struct jr_options *options, const char *value, struct jr_error *error)
{
    return set_time(&options->trigger, "trigger", value, JR_MILLISECOND, error);
}

static bool set_max_snapshots(struct jr_options *options, const char *value, struct jr_error *error)
{
    char *end = NULL;
    const int64_t count = strtoll(value, &end, 10);
    options->max_snapshots = (uint64_t)count;
    return (*jr_skip_blanks(end) == '\0' && count >= 1 && count <= JR_MAX_VALUES) ||
           jr_fail(error, JR_ERROR_USAGE,
                   "max-snapshots: cannot use '%.200s'; give a whole number from 1 to %d", value,
                   JR_MAX_VALUES);
}

static bool set_throttle(struct jr_options *options, const char *value, struct jr_error *error)
{
    (void)value;
    (void)error;
    options->throttle = true;
    return true;
}

static bool set_count(struct jr_options *options, const char *value, struct jr_error *error)
{
    options->count = true;
    return set_throttle(options, value, error);
}

static bool set_light(struct jr_options *options, const char *value, struct jr_error *error)
{
    (void)value;
    (void)error;
    options->light = true;
    return true;
}

static bool set_literals(struct jr_options *options, const char *value, struct jr_error *error)
{
    (void)value;
    (void)error;
    options->literals = true;
    return true;
}

static bool set_quiet(struct jr_options *options, const char *value, struct jr_error *error)
{
    (void)value;
    (void)error;
    options->quiet = true;
    return true;
}

static const struct option {
    const char *name;
    const char *value; /* how messages show it; NULL if it takes none */
    bool (*set)(struct jr_options *options, const char *value, struct jr_error *error);
} known_options[] = {
    {"out", "DIR", set_out},
    {"config", "FILE", read_config},
    {"include", "GLOB", add_include},
    {"exclude", "GLOB", add_exclude},
    {"events", "GROUP+GROUP", jr_options_add_groups},
    {"light", NULL, set_light},
    {"min-duration", "TIME", set_min_duration},
    {"throttle", NULL, set_throttle},
    {"count", NULL, set_count},
    {"max-size", "SIZE", set_max_size},
    {"ring", "SIZE", set_ring},
    {"keep", "TIME", set_keep},
    {"trigger", "TIME", set_trigger},
    {"max-snapshots", "N", set_max_snapshots},
    {"values", "SPEC", add_value_spec},
    {"literals", NULL, set_literals},
    {"watch", "CLASS.FIELD", add_watch},
    {"quiet", NULL, set_quiet},
};

static bool apply(struct jr_options *options, const struct option *option, const char *value,
                  struct jr_error *error)
{
    if (option->value == NULL && value != NULL)
        return jr_fail(error, JR_ERROR_USAGE, "%s: takes no value; give the name alone",
                       option->name);
    if (option->value != NULL && (value == NULL || *value == '\0'))
        return jr_fail(error, JR_ERROR_USAGE, "%s: has no value; give %s=%s", option->name,
                       option->name, option->value);
    return option->set(options, value, error);
}

bool jr_options_set(struct jr_options *options, const char *name, const char *value,
                    struct jr_error *error)
{
    struct jr_name_list choices = {""};
    for (size_t i = 0; i < JR_COUNT(known_options); i++) {
        if (strcasecmp(name, known_options[i].name) == 0)
            return apply(options, &known_options[i], value, error);
        jr_list_add(choices.text, sizeof choices.text, ", ", known_options[i].name);
    }
    return jr_fail(error, JR_ERROR_USAGE,
                   "unknown option '%.200s'; choose from %s (a comma starts a new option)", name,
                   choices.text);
}

bool jr_options_check(const struct jr_options *options, struct jr_error *error)
{
    if (options->max_snapshots != 0 && options->trigger == 0)
        return jr_fail(
            error, JR_ERROR_USAGE,
            "max-snapshots: only a trigger makes snapshots; give one too, such as 500ms");
    return options->keep == 0 || options->keep > options->trigger ||
           jr_fail(error, JR_ERROR_USAGE,
                   "keep: %s would lose the start of what passes a trigger of %s; keep more",
                   jr_format_time(options->keep).text, jr_format_time(options->trigger).text);
}

static void free_strings(jr_strings *strings)
{
    for (size_t i = 0; i < strings->count; i++)
        free(strings->items[i]);
    free((void *)strings->items);
}

void jr_options_free(struct jr_options *options)
{
    free(options->out);
    free_strings(&options->includes);
    free_strings(&options->excludes);
    free_strings(&options->watches);
    free_strings(&options->value_globs);
    jr_value_paths_free(&options->value_paths);
    *options = (struct jr_options){0};
}

const char *jr_options_out(const struct jr_options *options)
{
    return options->out != NULL ? options->out : DEFAULT_OUT;
}

uint64_t jr_options_max_size(const struct jr_options *options)
{
    return options->max_size != 0 ? options->max_size : DEFAULT_MAX_SIZE;
}

uint64_t jr_options_keep(const struct jr_options *options)
{
    return options->keep != 0 || options->trigger == 0 || options->ring != 0
               ? options->keep
               : JR_MAX(DEFAULT_KEEP, 2 * options->trigger);
}

uint64_t jr_options_ring(const struct jr_options *options)
{
    return options->ring != 0 || jr_options_keep(options) == 0 ? options->ring
                                                               : jr_options_max_size(options);
}

uint64_t jr_options_max_snapshots(const struct jr_options *options)
{
    return options->max_snapshots != 0 ? options->max_snapshots : DEFAULT_MAX_SNAPSHOTS;
}
