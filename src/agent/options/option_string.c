#include "agent/options/option_string.h"

#include "base/lines.h"
#include "base/strings.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

struct reading {
    struct jr_options *options;
    char *class_name; /* the current one; NULL stands for all */
    bool has_ended;
};

struct path {
    char text[PATH_MAX];
};

static struct path first_item(const char *text)
{
    struct path item;
    (void)snprintf(item.text, sizeof item.text, "%.*s", (int)strcspn(text, ","), text);
    return item;
}

/* A lone word that names no file is more likely a misspelt option. */
static bool is_of_2006(const char *text)
{
    if (strchr(text, '=') != NULL)
        return false;
    const struct path first = first_item(text);
    struct jr_options trial = {0};
    const bool is_option = jr_options_set(&trial, first.text, NULL, &(struct jr_error){0});
    jr_options_free(&trial);
    return !is_option && (strchr(text, ',') != NULL || access(first.text, F_OK) == 0);
}

static bool take_events_line(void *context, char *line, struct jr_error *error)
{
    static const struct {
        const char *word, *groups;
        bool is_last;
    } keywords[] = {
        {"Method", "methods+exceptions", false},
        {"Monitor", "locks", false},
        {"MemoryAllocation", "gc+objects", false},
        {"all", "methods+exceptions+locks+gc+objects", true},
        {"NoTraces", NULL, true},
    };
    struct reading *reading = context;
    if (reading->has_ended)
        return true;
    line[strcspn(line, JR_BLANKS "#")] = '\0';
    for (size_t i = 0; i < JR_COUNT(keywords); i++) {
        if (strcasecmp(line, keywords[i].word) != 0)
            continue;
        reading->has_ended = keywords[i].is_last;
        if (keywords[i].groups != NULL)
            return jr_options_set(reading->options, "events", keywords[i].groups, error);
        reading->options->groups = 0;
        return true;
    }
    return jr_fail(error, JR_ERROR_USAGE,
                   "unknown word '%.200s'; choose from Method, Monitor, MemoryAllocation, all and "
                   "NoTraces",
                   line);
}

static bool choose_class(struct reading *reading, const char *name, struct jr_error *error)
{
    free(reading->class_name);
    reading->class_name = NULL;
    return strcmp(name, "*") == 0 || (reading->class_name = strdup(name)) != NULL ||
           jr_fail_memory(error);
}

static bool choose_method(struct reading *reading, const char *name, struct jr_error *error)
{
    const bool is_all = strcmp(name, "*") == 0;
    char *glob = jr_sprintf("%s%s%s", reading->class_name != NULL ? reading->class_name : "*",
                            is_all ? "" : "::", is_all ? "" : name);
    if (glob == NULL)
        return jr_fail_memory(error);
    reading->has_ended = is_all && reading->class_name == NULL;
    const bool done = jr_options_set(reading->options, "include", glob, error);
    free(glob);
    return done;
}

/* An item is a letter and a name, with or without blanks between them. */
static bool take_methods_line(void *context, char *line, struct jr_error *error)
{
    struct reading *reading = context;
    char *rest = NULL;
    for (const char *item = strtok_r(line, JR_BLANKS, &rest);
         item != NULL && *item != '#' && !reading->has_ended;
         item = strtok_r(NULL, JR_BLANKS, &rest)) {
        const bool is_class = *item == 'C' || *item == 'c';
        const char *name = item[1] != '\0' ? item + 1 : strtok_r(NULL, JR_BLANKS, &rest);
        if (name == NULL || *name == '#' || !(is_class || *item == 'M' || *item == 'm'))
            return jr_fail(error, JR_ERROR_USAGE,
                           "cannot use '%.200s'; give C and a class, or M and a method", item);
        if (!(is_class ? choose_class : choose_method)(reading, name, error))
            return false;
    }
    return true;
}

static bool read_file(struct jr_options *options, const char *path, jr_line_handler *take,
                      struct jr_error *error)
{
    struct reading reading = {.options = options};
    const bool done = *path == '\0' || jr_read_lines(path, take, &reading, error);
    free(reading.class_name);
    return done;
}

static bool parse_2006(struct jr_options *options, const char *text, struct jr_error *error)
{
    const struct path events = first_item(text);
    const char *comma = strchr(text, ',');
    return read_file(options, events.text, take_events_line, error) &&
           read_file(options, comma != NULL ? comma + 1 : "", take_methods_line, error) &&
           jr_options_set(options, "events", "threads", error) &&
           (options->includes.count > 0 || jr_options_set(options, "exclude", "*", error));
}

const char *jr_options_session(const char *text)
{
    return jr_after_prefix(text, "session=");
}

bool jr_options_parse(struct jr_options *options, const char *text, struct jr_error *error)
{
    const char *session = jr_options_session(text);
    if (session != NULL)
        return jr_read_lines(session, jr_options_take_exact_line, options, error);
    return is_of_2006(text)
               ? parse_2006(options, text, error)
               : jr_options_take_items(options, text, error) && jr_options_check(options, error);
}
