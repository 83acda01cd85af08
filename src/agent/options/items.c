/* Cuts what users type, in the agent's argument or a config file, into names and values. */
#include "agent/options/options.h"

#include "base/strings.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool jr_options_split(struct jr_options *options, const char *text, const char *separators,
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
        return jr_options_add_groups(context, item, error);
    return paths->count > 0 && paths->items[paths->count - 1].text != NULL && jr_is_value_path(item)
               ? jr_options_add_value_path(context, item, error)
               : take_item(context, item, error);
}

bool jr_options_take_items(struct jr_options *options, const char *text, struct jr_error *error)
{
    return jr_options_split(options, text, ",", take_item_or_path, error);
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
