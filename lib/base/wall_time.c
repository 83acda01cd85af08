#include "base/wall_time.h"

#include "base/array.h"
#include "base/strings.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

struct time_of_day {
    struct tm fields;
    bool has_day, has_year, has_zone;
    long zone_seconds; /* east of UTC */
    /* The text stands for the stretch of `resolution` that starts at its seconds and `fraction`. */
    uint64_t fraction, resolution;
};

bool jr_is_time_of_day(const char *text)
{
    return strchr(text, ':') != NULL;
}

/* The day must come after the year or beside a month's name, since 01/02 could be either. */
static const char *parse_date(const char *text, struct time_of_day *time)
{
    /* After ISO come Tomcat, Apache's access log, Log4j's DATE, java.util.logging, Date, syslog. */
    static const char *const forms[] = {"%Y-%m-%d", "%Y/%m/%d",  "%Y.%m.%d", "%d-%b-%Y", "%d/%b/%Y",
                                        "%d %b %Y", "%b %d, %Y", "%a %b %d", "%b %d"};
    for (size_t i = 0; i < JR_COUNT(forms); i++) {
        struct tm fields = {0};
        const char *rest = strptime(text, forms[i], &fields);
        const bool has_year = strchr(forms[i], 'Y') != NULL;
        if (rest == NULL || (has_year && fields.tm_year < 0))
            continue;
        *time = (struct time_of_day){fields, .has_day = true, .has_year = has_year};
        return jr_skip_blanks(rest + (*rest != '\0' && strchr("Tt_:,", *rest) != NULL));
    }
    return text;
}

static const char *parse_fraction(const char *text, struct time_of_day *time)
{
    time->resolution = JR_SECOND;
    if (*text == '\0' || strchr(".,:", *text) == NULL || !isdigit((uint8_t)text[1]))
        return text;
    for (text++; isdigit((uint8_t)*text); text++) {
        time->fraction += (uint64_t)(*text - '0') * (time->resolution / 10);
        time->resolution = JR_MAX(time->resolution / 10, 1);
    }
    return text;
}

static const char *parse_clock(const char *text, struct time_of_day *time)
{
    const char *rest = strptime(text, "%H:%M", &time->fields);
    time->resolution = 60 * JR_SECOND;
    if (rest != NULL && *rest == ':' && (rest = strptime(rest, ":%S", &time->fields)) != NULL)
        rest = parse_fraction(rest, time);
    if (rest == NULL)
        return NULL;
    /* The JDK's formatters put a narrow no-break space before AM and PM. */
    const char *narrow = jr_after_prefix(rest, "\u202f");
    rest = jr_skip_blanks(narrow != NULL ? narrow : rest);
    const bool is_pm = strncasecmp(rest, "PM", 2) == 0;
    if ((!is_pm && strncasecmp(rest, "AM", 2) != 0) || time->fields.tm_hour > 12)
        return rest;
    time->fields.tm_hour = time->fields.tm_hour % 12 + (is_pm ? 12 : 0);
    return jr_skip_blanks(rest + 2);
}

/* An abbreviation such as CST names several zones, so only UTC's and the local ones are taken. */
static const char *parse_zone(const char *text, struct time_of_day *time)
{
    tzset();
    const char *const names[] = {"UTC", "GMT", "Z", tzname[0], tzname[1]};
    size_t letters = 0;
    while (isalpha((uint8_t)text[letters]))
        letters++;
    for (size_t i = 0; i < JR_COUNT(names) && letters > 0; i++) {
        if (strlen(names[i]) == letters && strncasecmp(text, names[i], letters) == 0) {
            time->has_zone = i < 3;
            text += letters;
            break;
        }
    }
    struct tm zone = {0};
    const char *rest = *text == '+' || *text == '-' ? strptime(text, "%z", &zone) : NULL;
    if (rest == NULL)
        return text;
    time->has_zone = true;
    time->zone_seconds = zone.tm_gmtoff;
    /* ZonedDateTime adds the zone's region. */
    return *rest == '[' ? rest + strcspn(rest, "]") : rest;
}

static bool parse(const char *text, struct time_of_day *time)
{
    *time = (struct time_of_day){0};
    text = jr_skip_blanks(text);
    const char *rest = parse_clock(parse_date(text + (*text == '['), time), time);
    if (rest == NULL)
        return false;
    rest = parse_zone(rest, time);
    /* Date.toString ends with the year. */
    const char *after_year =
        time->has_day && !time->has_year ? strptime(rest, " %Y", &time->fields) : NULL;
    time->has_year |= after_year != NULL;
    rest = after_year != NULL ? after_year : rest;
    return rest[strspn(rest, "]" JR_BLANKS "\r\n")] == '\0';
}

static struct tm fields_in_zone(const struct time_of_day *time, time_t seconds)
{
    struct tm fields = {0};
    if (time->has_zone)
        gmtime_r(&(time_t){seconds + time->zone_seconds}, &fields);
    else
        localtime_r(&seconds, &fields);
    return fields;
}

/* Gives the second at which the clock showed this time, with the date and the offset of `day`. */
static bool second_on(const struct time_of_day *time, struct tm day, time_t *second)
{
    const struct tm *given = &time->fields;
    if ((time->has_day && (day.tm_mon != given->tm_mon || day.tm_mday != given->tm_mday)) ||
        (time->has_year && day.tm_year != given->tm_year))
        return false;
    const long offset = time->has_zone ? time->zone_seconds : day.tm_gmtoff;
    day.tm_hour = given->tm_hour;
    day.tm_min = given->tm_min;
    day.tm_sec = given->tm_sec;
    *second = timegm(&day) - offset;
    return *second > 0 && (time->has_zone || fields_in_zone(time, *second).tm_gmtoff == offset);
}

/*
 * Each hour of the span proposes its date and offset, which also finds both times of an hour that
 * repeats when summer time ends. Returns how many different times it found, up to two.
 */
static size_t find(const struct time_of_day *time, uint64_t first, uint64_t last, uint64_t *wall)
{
    const uint64_t hour = 3600 * JR_SECOND;
    size_t found = 0;
    for (uint64_t at = first; at < last + hour && found < 2; at += hour) {
        time_t second = 0;
        if (!second_on(time, fields_in_zone(time, (time_t)(JR_MIN(at, last) / JR_SECOND)), &second))
            continue;
        const uint64_t start = (uint64_t)second * JR_SECOND + time->fraction;
        if (start > last || start + time->resolution <= first ||
            (found > 0 && JR_MAX(start, first) == *wall))
            continue;
        *wall = JR_MAX(start, first);
        found++;
    }
    return found;
}

/* The user sees the span in the zone that they typed. */
static struct jr_counted_text format_in_zone(const struct time_of_day *time, uint64_t wall)
{
    struct jr_counted_text result;
    const struct tm fields = fields_in_zone(time, (time_t)(wall / JR_SECOND));
    const long minutes = (time->has_zone ? time->zone_seconds : fields.tm_gmtoff) / 60;
    const long size = minutes < 0 ? -minutes : minutes;
    const size_t length = strftime(result.text, sizeof result.text, "%Y-%m-%d %H:%M:%S", &fields);
    (void)snprintf(result.text + length, sizeof result.text - length, ".%03" PRIu64 "%c%02ld:%02ld",
                   wall % JR_SECOND / JR_MILLISECOND, minutes < 0 ? '-' : '+', size / 60,
                   size % 60);
    return result;
}

bool jr_find_wall_time(const char *option, const char *text, uint64_t first, uint64_t last,
                       uint64_t *wall, struct jr_error *error)
{
    struct time_of_day time;
    if (!parse(text, &time))
        return jr_fail(error, JR_ERROR_USAGE,
                       "%s: '%s' is not " JR_WALL_TIME_HINT
                       "; put the year first, and give a zone as Z or +01:00",
                       option, text);
    const size_t found = find(&time, first, last, wall);
    return found == 1 ||
           jr_fail(error, JR_ERROR_USAGE, "%s: '%s' %s the trace, which runs from %s to %s%s",
                   option, text, found == 0 ? "is outside" : "comes more than once in",
                   format_in_zone(&time, first).text, format_in_zone(&time, last).text,
                   found > 0        ? "; give its date and zone"
                   : !time.has_zone ? "; a time with no zone is local time"
                                    : "");
}

struct jr_short_text jr_format_wall_time(uint64_t wall)
{
    struct jr_short_text result;
    struct tm fields;
    gmtime_r(&(time_t){(time_t)(wall / JR_SECOND)}, &fields);
    const size_t length = strftime(result.text, sizeof result.text, "%Y-%m-%dT%H:%M:%S", &fields);
    (void)snprintf(result.text + length, sizeof result.text - length, ".%06uZ",
                   (unsigned)(wall % JR_SECOND / JR_MICROSECOND));
    return result;
}
