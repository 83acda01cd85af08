#include "base/glob.h"

#include "base/text.h"

#include <string.h>

static uint32_t next_folded(const char **text, bool fold_slashes)
{
    const uint32_t code = (uint8_t) * *text < 0x80 ? (uint8_t) * (*text)++ : jr_text_next(text);
    return fold_slashes && code == '/' ? '.' : code;
}

static bool match(const char *glob, const char *glob_end, const char *text, bool fold_slashes)
{
    /* Only the latest star is ever given more text, which keeps the search quadratic at worst. */
    const char *after_star = NULL;
    const char *retry = NULL;
    while (*text != '\0') {
        if (glob < glob_end && *glob == '*') {
            after_star = ++glob;
            retry = text;
        } else if (glob >= glob_end ||
                   next_folded(&glob, fold_slashes) != next_folded(&text, fold_slashes)) {
            if (after_star == NULL)
                return false;
            (void)jr_text_next(&retry);
            glob = after_star;
            text = retry;
        }
    }
    while (glob < glob_end && *glob == '*')
        glob++;
    return glob == glob_end;
}

bool jr_glob_match(const char *glob, const char *text)
{
    return match(glob, strchr(glob, '\0'), text, false);
}

bool jr_glob_match_class(const char *glob, const char *class_name)
{
    const char *separator = strstr(glob, "::");
    return match(glob, separator != NULL ? separator : strchr(glob, '\0'), class_name, true);
}

bool jr_glob_match_method(const char *glob, const char *class_name, const char *method_name)
{
    const char *separator = strstr(glob, "::");
    return jr_glob_match_class(glob, class_name) &&
           (separator == NULL || jr_glob_match(separator + 2, method_name));
}

bool jr_glob_names_method(const char *glob)
{
    return strstr(glob, "::") != NULL;
}
