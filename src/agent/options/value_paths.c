#include "agent/options/value_paths.h"

#include "base/strings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool is_word(const char *text, size_t length, const char *word)
{
    return length == strlen(word) && strncasecmp(text, word, length) == 0;
}

/* Negative if the text has none. */
static long root_of(const char *text)
{
    const size_t length = strcspn(text, ".");
    const size_t prefix = strlen("arg");
    if (is_word(text, length, "this"))
        return JR_PATH_THIS;
    if (is_word(text, length, "return"))
        return JR_PATH_RETURN;
    if (length <= prefix || !is_word(text, prefix, "arg") ||
        strspn(text + prefix, "0123456789") != length - prefix || text[prefix] == '0')
        return -1;
    const long number = strtol(text + prefix, NULL, 10);
    return number < JR_PATH_RETURN ? number : -1;
}

bool jr_is_value_path(const char *text)
{
    return root_of(text) >= 0;
}

static bool check_path(const char *path, struct jr_error *error)
{
    if (!jr_is_value_path(path))
        return jr_fail(error, JR_ERROR_USAGE,
                       "values: '%.200s' is no path; start with arg1, arg2, ..., this or return, "
                       "as in Shop::handle=arg1.code,return",
                       path);
    size_t fields = 0;
    for (const char *dot = strchr(path, '.'); dot != NULL; dot = strchr(dot + 1, '.')) {
        const size_t length = strcspn(dot + 1, ".");
        if (length == 0 || strcspn(dot + 1, ".()[]*=;/" JR_BLANKS) < length)
            return jr_fail(error, JR_ERROR_USAGE,
                           "values: '%.200s' is no path; only the names of fields can follow its "
                           "dots, as in arg1.customer.name",
                           path);
        fields++;
    }
    return fields <= JR_MAX_PATH_FIELDS ||
           jr_fail(error, JR_ERROR_USAGE, "values: '%.200s' is over the limit of %d fields", path,
                   JR_MAX_PATH_FIELDS);
}

bool jr_value_paths_add(jr_value_paths *paths, size_t glob, const char *text,
                        struct jr_error *error)
{
    if (paths->count == JR_MAX_PATHS)
        return jr_fail(error, JR_ERROR_USAGE, "values: over the limit of %d paths; give fewer",
                       JR_MAX_PATHS);
    if (text == NULL)
        return JR_PUSH(*paths, (struct jr_value_path){.glob = glob}) || jr_fail_memory(error);
    if (!check_path(text, error))
        return false;
    char *copy = strdup(text);
    for (char *at = copy; at != NULL && *at != '\0' && *at != '.'; at++)
        *at = (char)(isalpha((unsigned char)*at) ? *at | ('a' - 'A') : *at);
    if (copy != NULL &&
        JR_PUSH(*paths, (struct jr_value_path){glob, (uint32_t)root_of(text), copy}))
        return true;
    free(copy);
    return jr_fail_memory(error);
}

void jr_value_paths_free(jr_value_paths *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        free(paths->items[i].text);
    free(paths->items);
}
