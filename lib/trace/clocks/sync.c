#include "trace/clocks/sync.h"

#include "base/lines.h"
#include "base/strings.h"

#include <ctype.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

/* Far beyond any real clock, so more than this is a mistake in the file. */
#define MOST_DRIFT 0.5

#define REMEDY "give Unix microseconds, as date +%%s%%6N does"

enum {
    LONGEST_HOST = 255,
    MOST_DIGITS = 16,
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

static bool parse_time(const char *word, bool may_be_small, __int128_t *nanoseconds,
                       struct jr_error *error)
{
    const uint64_t number = strtoull(word, NULL, 10);
    const size_t digits = strspn(word, "0123456789");
    const bool is_number = digits <= MOST_DIGITS && word[digits] == '\0';
    const char *unit = digits > 0 && !(is_number && may_be_small) ? other_unit(number) : NULL;
    if (unit != NULL)
        return jr_fail(error, JR_ERROR_FOREIGN, "'%.100s' is a time in %s; " REMEDY, word, unit);
    if (!is_number)
        return jr_fail(error, JR_ERROR_FOREIGN, "'%.100s' is no time; " REMEDY, word);
    *nanoseconds = (__int128_t)number * JR_MICROSECOND;
    return true;
}

/* A line with a time of 0 gives a plain offset, which may be any number. */
static bool parse_times(const struct jr_sync *sync, const char *const words[4],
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

static bool take_line(void *context, char *line, struct jr_error *error)
{
    const char *words[5];
    char *rest = NULL;
    line[strcspn(line, "#")] = '\0';
    for (size_t i = 0; i < JR_COUNT(words); i++)
        words[i] = strtok_r(i == 0 ? line : NULL, JR_BLANKS, &rest);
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
