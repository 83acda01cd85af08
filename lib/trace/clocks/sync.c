#include "trace/clocks/sync.h"

#include "base/lines.h"
#include "base/strings.h"

#include <ctype.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

/* Far beyond any real clock, so more than this is a mistake in the file. */
#define MOST_DRIFT 0.5

#define LATEST_TIME 1e16L
#define DIGITS "0123456789"

#define REMEDY "give Unix microseconds, as date +%%s%%6N does"

enum {
    LONGEST_HOST = 255,
    /* So many digits give a time to the millisecond. */
    LEAST_DIGITS = 13,
};

struct host_key {
    char text[LONGEST_HOST + 1];
};

struct jr_synced_host {
    struct jr_correction correction;
    bool is_reference;
    UT_hash_handle hh;
    char key[];
};

static struct host_key key_of(const char *host)
{
    struct host_key key = {""};
    for (size_t i = 0; i < LONGEST_HOST && host[i] != '\0'; i++)
        key.text[i] = (char)tolower((unsigned char)host[i]);
    return key;
}

static struct jr_synced_host *find(const struct jr_sync *sync, const char *name)
{
    const struct host_key key = key_of(name);
    struct jr_synced_host *host = NULL;
    HASH_FIND_STR(sync->hosts, key.text, host);
    return host;
}

static bool add(struct jr_sync *sync, const char *name, bool is_reference,
                struct jr_correction correction, struct jr_error *error)
{
    const struct host_key key = key_of(name);
    struct jr_synced_host *host = calloc(1, sizeof *host + strlen(key.text) + 1);
    if (host == NULL)
        return jr_fail_memory(error);
    host->is_reference = is_reference;
    host->correction = correction;
    memcpy(host->key, key.text, strlen(key.text));
    HASH_ADD_STR(sync->hosts, key, host);
    if (host->hh.tbl != NULL)
        return true;
    free(host);
    return jr_fail_memory(error);
}

/* The first line about a host gives its offset, and the last its drift. */
static bool take_host(struct jr_sync *sync, const char *name, bool is_reference,
                      struct jr_correction reading, struct jr_error *error)
{
    struct jr_synced_host *host = find(sync, name);
    if (host == NULL)
        return add(sync, name, is_reference, reading, error);
    if (host->is_reference != is_reference)
        return jr_fail(error, JR_ERROR_FOREIGN,
                       "%.100s is both a reference and measured against one; measure every host "
                       "against the same reference",
                       name);
    struct jr_correction *first = &host->correction;
    if (reading.pivot == first->pivot && reading.shift == first->shift)
        return true;
    first->drift = reading.pivot == first->pivot ? MOST_DRIFT
                                                 : (double)(reading.shift - first->shift) /
                                                       (double)(reading.pivot - first->pivot);
    return (first->drift > -MOST_DRIFT && first->drift < MOST_DRIFT) ||
           jr_fail(error, JR_ERROR_FOREIGN,
                   "since its first line, the clock of %.100s has run at no likely rate; check "
                   "both lines' times",
                   name);
}

/* The unit in which a number is a date from 2001 to 2096, if that is not microseconds. */
static const char *other_unit(uint64_t number)
{
    static const struct {
        const char *name;
        uint64_t a_second;
    } units[] = {{"seconds", 1}, {"milliseconds", 1000}, {"nanoseconds", JR_SECOND}};
    for (size_t i = 0; i < JR_COUNT(units); i++) {
        const uint64_t seconds = number / units[i].a_second;
        if (seconds >= JR_YEAR_2001 && seconds < 4 * JR_YEAR_2001)
            return units[i].name;
    }
    return NULL;
}

/* A spreadsheet may write 1.79819910708300E+15, or round that to 1.7982E+15. */
static bool is_rounded(const char *word)
{
    const size_t mantissa = strcspn(word, "eE");
    return word[mantissa] != '\0' && mantissa <= LEAST_DIGITS;
}

/* Several points or commas group a number's digits, as spaces do. A lone comma is a decimal point.
 */
static char *without_grouping(char *word)
{
    jr_replace(word, ',', '.');
    const bool has_groups = strchr(word, '.') != strrchr(word, '.');
    char *out = word;
    for (const char *at = word; *(at = jr_skip_blanks(at)) != '\0'; at++)
        if (!has_groups || *at != '.')
            *out++ = *at;
    *out = '\0';
    return word;
}

static bool parse_time(char *word, bool may_be_small, __int128_t *nanoseconds,
                       struct jr_error *error)
{
    char *end = NULL;
    const long double number = strtold(without_grouping(word), &end);
    const bool is_number = isdigit((unsigned char)*word) && *end == '\0' &&
                           strpbrk(word, "xX") == NULL && number < (long double)UINT64_MAX;
    const bool fits = is_number && number < LATEST_TIME;
    const char *unit = is_number && !(fits && may_be_small) ? other_unit((uint64_t)number) : NULL;
    if (unit != NULL)
        return jr_fail(error, JR_ERROR_FOREIGN, "'%.100s' is a time in %s; " REMEDY, word, unit);
    if (!fits)
        return jr_fail(error, JR_ERROR_FOREIGN, "'%.100s' is no time; " REMEDY, word);
    if (number >= (long double)JR_YEAR_2001 * 1e6L && is_rounded(word))
        return jr_fail(error, JR_ERROR_FOREIGN,
                       "'%.100s' may have been rounded, as by a spreadsheet; give all its digits",
                       word);
    *nanoseconds = (__int128_t)(number * JR_MICROSECOND + 0.5L);
    return true;
}

/* A line with a time of 0 gives a plain offset, which may be any number. */
static bool parse_times(const struct jr_sync *sync, char *const words[4],
                        __int128_t *reference_time, __int128_t *time, struct jr_error *error)
{
    const bool may_be_small =
        sync->has_unset_clock || strcmp(words[1], "0") == 0 || strcmp(words[3], "0") == 0;
    if (!parse_time(words[1], may_be_small, reference_time, error) ||
        !parse_time(words[3], may_be_small, time, error))
        return false;
    const __int128_t apart = JR_MAX(*time, *reference_time) - JR_MIN(*time, *reference_time);
    return sync->has_unset_clock || apart < (__int128_t)JR_YEAR_2001 * JR_SECOND ||
           jr_fail(error, JR_ERROR_FOREIGN,
                   "'%s' and '%s' are decades apart, so they are in different units; " REMEDY,
                   words[1], words[3]);
}

/* Takes the next cell off the line, without its quotes. The result is NULL if there is none. */
static char *next_cell(char **rest, const char *separators)
{
    char *cell = *rest + strspn(*rest, separators);
    if (*cell == '\0')
        return NULL;
    const bool is_quoted = *cell == '"' || *cell == '\'';
    char *end = is_quoted ? strchrnul(cell + 1, *cell) : cell + strcspn(cell, separators);
    *rest = end + (*end != '\0');
    *end = '\0';
    return jr_trim(cell + is_quoted);
}

static bool take_line(void *context, char *line, struct jr_error *error)
{
    char *words[5];
    if (jr_has_prefix(line, "sep="))
        return true;
    line[strcspn(line, "#")] = '\0';
    /* Where semicolons or tabs part the cells, a comma is a decimal point. */
    const char *separators = strpbrk(line, ";\t") != NULL ? ";" JR_BLANKS : "," JR_BLANKS;
    for (size_t i = 0; i < JR_COUNT(words); i++)
        words[i] = next_cell(&line, separators);
    const bool is_header = words[3] != NULL && ((struct jr_sync *)context)->hosts == NULL &&
                           strpbrk(words[1], DIGITS) == NULL && strpbrk(words[3], DIGITS) == NULL;
    if (words[0] == NULL || is_header)
        return true;
    if (words[3] == NULL || words[4] != NULL)
        return jr_fail(error, JR_ERROR_FOREIGN,
                       "not four items; give REFERENCE_HOST TIME HOST TIME");
    __int128_t reference_time = 0;
    __int128_t time = 0;
    return parse_times(context, words, &reference_time, &time, error) &&
           take_host(context, words[0], true, (struct jr_correction){0}, error) &&
           (strcasecmp(words[0], words[2]) == 0 ||
            take_host(context, words[2], false,
                      (struct jr_correction){.shift = reference_time - time, .pivot = time},
                      error));
}

bool jr_sync_read(struct jr_sync *sync, const char *path, struct jr_error *error)
{
    return jr_read_lines(path, take_line, sync, error);
}

const struct jr_correction *jr_sync_find(const struct jr_sync *sync, const char *host)
{
    const struct jr_synced_host *found = find(sync, host);
    return found != NULL ? &found->correction : NULL;
}

void jr_sync_free(struct jr_sync *sync)
{
    struct jr_synced_host *host = sync->hosts;
    HASH_CLEAR(hh, sync->hosts);
    while (host != NULL) {
        struct jr_synced_host *next = host->hh.next;
        free(host);
        host = next;
    }
}
