#include "base/units.h"

#include "base/strings.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

struct unit {
    const char *name;
    uint64_t scale;
};

#define KIB UINT64_C(1024)

static const struct unit typed_times[] = {
    {"", JR_SECOND},
    {"ns", 1},
    {"us", JR_MICROSECOND},
    {"\u00b5s", JR_MICROSECOND},
    {"ms", JR_MILLISECOND},
    {"s", JR_SECOND},
    {"m", 60 * JR_SECOND},
    {"min", 60 * JR_SECOND},
    {"h", 3600 * JR_SECOND},
    {"\u03bcs", JR_MICROSECOND},
    {NULL, 0},
};
static const struct unit typed_sizes[] = {
    {"", 1},           {"b", 1},           {"k", KIB},         {"kb", KIB},
    {"kib", KIB},      {"m", KIB << 10},   {"mb", KIB << 10},  {"mib", KIB << 10},
    {"g", KIB << 20},  {"gb", KIB << 20},  {"gib", KIB << 20}, {"t", KIB << 30},
    {"tb", KIB << 30}, {"tib", KIB << 30}, {NULL, 0},
};
static const struct unit shown_times[] = {
    {"ns", 1}, {"us", JR_MICROSECOND}, {"ms", JR_MILLISECOND}, {"s", JR_SECOND}, {NULL, 0},
};
static const struct unit shown_sizes[] = {
    {"B", 1}, {"KiB", KIB}, {"MiB", KIB << 10}, {"GiB", KIB << 20}, {NULL, 0},
};

static bool is_unit(const char *text, const char *name)
{
    const size_t length = strlen(name);
    return strncasecmp(text, name, length) == 0 && *jr_skip_blanks(text + length) == '\0';
}

/* Integer arithmetic keeps nanoseconds exact, and strtod would follow the JVM's locale. */
static bool parse(const char *text, const struct unit *unit, uint64_t *result)
{
    enum {
        MOST_DIGITS = 24
    };
    __uint128_t digits = 0;
    __uint128_t divisor = 1;
    size_t count = 0;
    text = jr_skip_blanks(text);
    for (bool fraction = false;; text++) {
        if (*text == '.' && !fraction) {
            fraction = true;
        } else if (*text >= '0' && *text <= '9' && count++ < MOST_DIGITS) {
            digits = digits * 10 + (uint8_t)(*text - '0');
            divisor *= fraction ? 10 : 1;
        } else {
            break;
        }
    }
    text = jr_skip_blanks(text);
    while (unit->name != NULL && !is_unit(text, unit->name))
        unit++;
    const __uint128_t value = digits * unit->scale / divisor;
    if (count == 0 || unit->name == NULL || value > INT64_MAX)
        return false;
    *result = (uint64_t)value;
    return true;
}

bool jr_parse_time(const char *text, uint64_t *nanoseconds)
{
    return parse(text, typed_times, nanoseconds);
}

bool jr_parse_size(const char *text, uint64_t *bytes)
{
    return parse(text, typed_sizes, bytes);
}

/* Three significant digits, in the largest unit that fits. */
static struct jr_short_text format(uint64_t value, const struct unit *unit)
{
    while (unit[1].name != NULL && value >= unit[1].scale)
        unit++;
    const uint64_t whole = value / unit->scale;
    const int decimals = unit->scale == 1 || whole >= 100 ? 0 : whole >= 10 ? 1 : 2;
    const uint64_t steps = decimals == 0 ? 1 : decimals == 1 ? 10 : 100;
    const uint64_t rounded =
        whole * steps + (value % unit->scale * steps + unit->scale / 2) / unit->scale;
    struct jr_short_text result;
    (void)snprintf(result.text, sizeof result.text, "%" PRIu64 "%s%.*" PRIu64 " %s",
                   rounded / steps, decimals ? "." : "", decimals, rounded % steps, unit->name);
    return result;
}

struct jr_short_text jr_format_time(uint64_t nanoseconds)
{
    return format(nanoseconds, shown_times);
}

struct jr_short_text jr_format_size(uint64_t bytes)
{
    return format(bytes, shown_sizes);
}

struct jr_short_text jr_format_count(uint64_t count)
{
    char digits[24];
    const int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    struct jr_short_text result = {{0}};
    char *out = result.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return result;
}

struct jr_counted_text jr_format_counted(uint64_t count, const char *noun)
{
    struct jr_counted_text result;
    (void)snprintf(result.text, sizeof result.text, "%s %s%s", jr_format_count(count).text, noun,
                   count == 1 ? "" : "s");
    return result;
}
