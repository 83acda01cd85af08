#include "gains/change.h"

#include "base/strings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define CHOICES \
    "method:GLOB=PERCENT, sql:GLOB=PERCENT, gc=PERCENT, lock:GLOB=off or pool:GLOB=THREADS"
#define JOINT " + "

enum {
    MOST_PERCENT = 1000,
    MOST_THREADS = 1000000
};

static const char *const kind_names[] = {"method", "sql", "gc", "lock", "pool"};

/* The result is what follows the kind and its sign, or NULL if the text begins with no kind. */
static const char *after_kind(const char *text, enum jr_change_kind *kind)
{
    text = jr_skip_blanks(text);
    for (size_t i = 0; i < JR_COUNT(kind_names); i++) {
        const size_t length = strlen(kind_names[i]);
        if (strncasecmp(text, kind_names[i], length) != 0)
            continue;
        const char *sign = jr_skip_blanks(text + length);
        *kind = (enum jr_change_kind)i;
        if (*sign == (*kind == JR_CHANGE_GC ? '=' : ':'))
            return *kind == JR_CHANGE_GC ? sign : sign + 1;
    }
    return NULL;
}

/* The sign is needed, since a bare 0.5 could mean a half. */
static bool parse_share(const char *text, double *share)
{
    char *end = NULL;
    const double percent = strtod(text, &end);
    *share = percent / 100;
    return end > text && strspn(text, "0123456789.") == (size_t)(end - text) &&
           strcmp(jr_skip_blanks(end), "%") == 0 && percent <= MOST_PERCENT;
}

static bool parse_threads(const char *text, uint32_t *threads)
{
    const uint64_t count = strtoull(text, NULL, 10);
    *threads = (uint32_t)count;
    return text[strspn(text, "0123456789")] == '\0' && count >= 1 && count <= MOST_THREADS;
}

static bool parse_value(struct jr_change *change, const char *value, const char *text,
                        struct jr_error *error)
{
    const char *wanted = NULL;
    if (change->kind == JR_CHANGE_LOCK)
        wanted = strcasecmp(value, "off") == 0 ? NULL : "off";
    else if (change->kind == JR_CHANGE_POOL)
        wanted = parse_threads(value, &change->threads) ? NULL : "a number of threads, such as 8";
    else if (!parse_share(value, &change->share))
        wanted = "the share of its time that is left, from 0% to 1000%, such as 50%";
    return wanted == NULL ||
           jr_fail(error, JR_ERROR_USAGE, "--what-if '%.300s': after the last '=', write %s", text,
                   wanted);
}

static bool parse_one(jr_changes *changes, const char *text, struct jr_error *error)
{
    struct jr_change change = {0};
    const char *rest = after_kind(text, &change.kind);
    if (rest == NULL || strchr(rest, '=') == NULL)
        return jr_fail(error, JR_ERROR_USAGE, "--what-if '%.300s' is no change; write %s", text,
                       CHOICES);
    if (changes->count == JR_MOST_CHANGES)
        return jr_fail(error, JR_ERROR_USAGE,
                       "--what-if takes at most %d changes; use a glob to name several methods",
                       JR_MOST_CHANGES);
    char *copy = strdup(rest);
    if (copy == NULL)
        return jr_fail_memory(error);
    char *sign = strrchr(copy, '=');
    *sign = '\0';
    const char *glob = jr_trim(copy);
    if ((*glob == '\0') != (change.kind == JR_CHANGE_GC))
        jr_fail(error, JR_ERROR_USAGE, "--what-if '%.300s' is no change; write %s", text, CHOICES);
    else if (parse_value(&change, jr_trim(sign + 1), text, error) &&
             ((*glob != '\0' && (change.glob = strdup(glob)) == NULL) ||
              !JR_PUSH(*changes, change))) {
        free(change.glob);
        jr_fail_memory(error);
    }
    free(copy);
    return !jr_failed(error);
}

/* A statement may have a plus of its own, so only one before a kind joins two changes. */
static const char *end_of_change(const char *text)
{
    enum jr_change_kind kind;
    const char *joint = strstr(text, JOINT);
    while (joint != NULL && after_kind(joint + strlen(JOINT), &kind) == NULL)
        joint = strstr(joint + 1, JOINT);
    return joint != NULL ? joint : text + strlen(text);
}

bool jr_changes_parse(jr_changes *changes, const char *text, struct jr_error *error)
{
    for (;;) {
        const char *end = end_of_change(text);
        char *one = strndup(text, (size_t)(end - text));
        const bool is_valid = one != NULL ? parse_one(changes, one, error) : jr_fail_memory(error);
        free(one);
        if (!is_valid || *end == '\0')
            return is_valid;
        text = end + strlen(JOINT);
    }
}

static char *append_text(const char *before, const struct jr_change *change)
{
    const char *joint = *before != '\0' ? JOINT : "";
    switch (change->kind) {
    case JR_CHANGE_GC:
        return jr_sprintf("%s%sgc=%.10g%%", before, joint, 100 * change->share);
    case JR_CHANGE_LOCK:
        return jr_sprintf("%s%slock:%s=off", before, joint, change->glob);
    case JR_CHANGE_POOL:
        return jr_sprintf("%s%spool:%s=%" PRIu32, before, joint, change->glob, change->threads);
    default:
        return jr_sprintf("%s%s%s:%s=%.10g%%", before, joint, kind_names[change->kind],
                          change->glob, 100 * change->share);
    }
}

char *jr_changes_text(const struct jr_change *changes, size_t count)
{
    char *text = strdup("");
    for (size_t i = 0; i < count && text != NULL; i++) {
        char *longer = append_text(text, &changes[i]);
        free(text);
        text = longer;
    }
    return text;
}

void jr_changes_free(jr_changes *changes)
{
    for (size_t i = 0; i < changes->count; i++)
        free(changes->items[i].glob);
    free(changes->items);
    *changes = (jr_changes){0};
}
