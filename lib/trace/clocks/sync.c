#include "trace/clocks/sync.h"

#include "base/lines.h"
#include "base/strings.h"

#include <ctype.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

/* Far beyond any real clock, so more than this is a mistake in the file. */
#define MOST_DRIFT 0.5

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

static bool parse_time(const char *word, __int128_t *nanoseconds, struct jr_error *error)
{
    if (strlen(word) > MOST_DIGITS || word[strspn(word, "0123456789")] != '\0')
        return jr_fail(error, JR_ERROR_FOREIGN,
                       "'%.100s' is no time; give Unix microseconds, as date +%%s%%6N does", word);
    *nanoseconds = (__int128_t)strtoull(word, NULL, 10) * JR_MICROSECOND;
    return true;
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
    return parse_time(words[1], &reference_time, error) && parse_time(words[3], &time, error) &&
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
