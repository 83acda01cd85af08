#include "agent/options/options.h"

#include "base/lines.h"
#include "base/strings.h"
#include "base/units.h"

#include <stdio.h>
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

#define GROUP_ROW(CONSTANT, name, by_default) [JR_GROUP_##CONSTANT] = {name, by_default},
static const struct {
    const char *name;
    bool by_default;
} groups[JR_GROUP_COUNT] = {JR_GROUPS(GROUP_ROW)};

/* Hands over each item between separators, without its blanks. */
static bool split(struct jr_options *options, const char *text, const char *separators,
                  jr_line_handler *take, struct jr_error *error)
{
    char *copy = strdup(text);
    bool done = copy != NULL || jr_fail_memory(error);
    for (char *rest = copy; done && rest != NULL;) {
        char *item = jr_trim(strsep(&rest, separators));
        done = *item == '\0' || take(options, item, error);
    }
    free(copy);
    return done;
}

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

/* For the latest glob. */
static bool add_value_path(void *context, char *path, struct jr_error *error)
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
    const bool done = *glob != '\0' && add_glob(&options->value_globs, "values", glob, error) &&
                      (paths != NULL ? split(options, paths, ",+", add_value_path, error)
                                     : add_value_path(options, NULL, error));
    free(copy);
    return (done && options->value_paths.count > known) ||
           (!jr_failed(error) &&
            jr_fail(error, JR_ERROR_USAGE,
                    "values: cannot use '%.200s'; give GLOB or GLOB=PATH,..., as in "
                    "Shop::handle=arg1.code,return",
                    spec));
}

static bool refuse_group(const char *name, struct jr_error *error)
{
    return jr_fail(error, JR_ERROR_USAGE, "events: unknown group '%.200s'; choose from %s, or all",
                   name, jr_options_group_names(NULL, ", ").text);
}

/* Zero for an unknown name. */
static uint32_t groups_named(const char *name)
{
    uint32_t named = 0;
    for (enum jr_group_id group = JR_GROUP_ALWAYS + 1; group < JR_GROUP_COUNT; group++)
        if (strcasecmp(name, groups[group].name) == 0 || strcasecmp(name, "all") == 0)
            named |= 1U << group;
    return named;
}

static uint32_t default_groups(void)
{
    uint32_t defaults = 0;
    for (enum jr_group_id group = JR_GROUP_ALWAYS + 1; group < JR_GROUP_COUNT; group++)
        defaults |= (uint32_t)jr_options_has_group(&(struct jr_options){0}, group) << group;
    return defaults;
}

/* `-io,tasks` could mean either, so a name after one that is taken away needs its own sign. */
static bool change_groups(struct jr_options *options, const char *list, struct jr_error *error)
{
    bool has_any = false;
    bool removes = false;
    for (const char *at = list + strspn(list, "," JR_BLANKS); *at != '\0';
         at += strspn(at, "," JR_BLANKS)) {
        const bool has_sign = *at == '+' || *at == '-';
        if (removes && !has_sign)
            return jr_fail(error, JR_ERROR_USAGE,
                           "events: is '%.200s' to be added or left out? Put + or - before it", at);
        removes = *at == '-';
        at += has_sign;
        const size_t length = strcspn(at, "+-,");
        char name[200];
        (void)snprintf(name, sizeof name, "%.*s", (int)length, at);
        at += length;
        const char *trimmed = jr_trim(name);
        if (*trimmed == '\0')
            continue;
        const uint32_t named = groups_named(trimmed);
        if (named == 0)
            return refuse_group(trimmed, error);
        options->groups = removes ? options->groups & ~named : options->groups | named;
        has_any = true;
    }
    return has_any || refuse_group(list, error);
}

/* The bit of JR_GROUP_ALWAYS shows that a choice was made, even if no group is left. */
static bool add_groups(struct jr_options *options, const char *value, struct jr_error *error)
{
    const char *list = jr_skip_blanks(value);
    if (options->groups == 0 && (*list == '+' || *list == '-'))
        options->groups = default_groups();
    options->groups |= 1U << JR_GROUP_ALWAYS;
    return change_groups(options, list, error);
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
    {"events", "GROUP+GROUP", add_groups},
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

/* A word processor curls quotes. */
static const struct quotes {
    const char *open, *close;
} known_quotes[] = {{"\"", "\""}, {"'", "'"}, {"\u201c", "\u201d"}, {"\u2018", "\u2019"}};

static const struct quotes *quotes_around(const char *value)
{
    for (size_t i = 0; i < JR_COUNT(known_quotes); i++)
        if (jr_has_prefix(value, known_quotes[i].open))
            return &known_quotes[i];
    return NULL;
}

/* A comment starts at a `#` that follows a blank, and is outside the value's quotes. */
static void cut_comment(char *line)
{
    char *at = line + strcspn(line, "=#");
    if (*at == '=') {
        at += 1 + strspn(at + 1, JR_BLANKS);
        const struct quotes *quotes = quotes_around(at);
        char *close = quotes != NULL ? strstr(at + strlen(quotes->open), quotes->close) : NULL;
        at = close != NULL ? close : at;
    }
    for (; (at = strchr(at, '#')) != NULL; at++) {
        if (at > line && strchr(JR_BLANKS, at[-1]) != NULL) {
            *at = '\0';
            return;
        }
    }
}

static bool take_item(void *options, char *item, struct jr_error *error)
{
    const char *name = jr_trim(strsep(&item, "="));
    char *value = item != NULL ? jr_trim(item) : NULL;
    const struct quotes *quotes = value != NULL ? quotes_around(value) : NULL;
    if (quotes == NULL)
        return jr_options_set(options, name, value, error);
    char *inside = value + strlen(quotes->open);
    char *close = strstr(inside, quotes->close);
    if (close == NULL || close[strlen(quotes->close)] != '\0')
        return jr_fail(error, JR_ERROR_USAGE,
                       "%.200s: the quotes of %.200s do not enclose it; give one value at a time, "
                       "and one with a comma in a config file",
                       name, value);
    *close = '\0';
    return jr_options_set(options, name, inside, error);
}

/* Commas also part the paths of `values` and the groups of `events`, and no option looks like one.
 */
static bool take_item_or_path(void *context, char *item, struct jr_error *error)
{
    const struct jr_options *options = context;
    const jr_value_paths *paths = &options->value_paths;
    if (options->groups != 0 && (*item == '+' || *item == '-') && item[1] != '-')
        return add_groups(context, item, error);
    return paths->count > 0 && paths->items[paths->count - 1].text != NULL && jr_is_value_path(item)
               ? add_value_path(context, item, error)
               : take_item(context, item, error);
}

bool jr_options_take_items(struct jr_options *options, const char *text, struct jr_error *error)
{
    return split(options, text, ",", take_item_or_path, error);
}

static bool check_not_config(const char *line, struct jr_error *error)
{
    return strcspn(line, "=" JR_BLANKS) != strlen("config") ||
           strncasecmp(line, "config", strlen("config")) != 0 ||
           jr_fail(error, JR_ERROR_USAGE,
                   "config: one file cannot name another; give both to the agent");
}

bool jr_options_take_line(void *options, char *line, struct jr_error *error)
{
    cut_comment(line);
    return check_not_config(line, error) && take_item(options, line, error);
}

bool jr_options_take_exact_line(void *options, char *line, struct jr_error *error)
{
    if (!check_not_config(line, error))
        return false;
    const char *name = strsep(&line, "=");
    return jr_options_set(options, name, line != NULL ? jr_trim(line) : NULL, error);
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

bool jr_options_has_group(const struct jr_options *options, enum jr_group_id group)
{
    if (group == JR_GROUP_ALWAYS)
        return true;
    /* These see only the selected methods, and a trace must not claim to have what it lacks. */
    if (options->light && options->includes.count + options->value_globs.count == 0 &&
        (group == JR_GROUP_METHODS || group == JR_GROUP_EXCEPTIONS || group == JR_GROUP_OBJECTS))
        return false;
    return options->groups == 0 ? groups[group].by_default : (options->groups >> group & 1) != 0;
}

struct jr_name_list jr_options_group_names(const struct jr_options *options, const char *separator)
{
    struct jr_name_list list = {""};
    for (enum jr_group_id group = JR_GROUP_ALWAYS + 1; group < JR_GROUP_COUNT; group++)
        if (options == NULL || jr_options_has_group(options, group))
            jr_list_add(list.text, sizeof list.text, separator, groups[group].name);
    return list;
}
