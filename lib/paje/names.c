#include "paje/names.h"

#include "base/hash.h"
#include "base/strings.h"
#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Pajé has no escape for a quote, and pj_dump none for a comma. */
static char replacement(char byte, bool of_row)
{
    static const char unsafe[] = "\",<>&";
    static const char safe[] = "';[]+";
    const char *found = memchr(unsafe, byte, of_row ? sizeof unsafe - 1 : 2);
    if (found == NULL)
        return byte;
    return safe[found - unsafe];
}

bool jr_paje_name_clean(struct jr_paje_name *name, const char *text, bool of_row)
{
    char *printable = jr_text_escape(*text != '\0' ? text : "(unnamed)", JR_TEXT_PRINTABLE);
    if (printable == NULL)
        return false;
    const size_t length = jr_length_within(printable, JR_PAJE_LONGEST_NAME);
    for (size_t i = 0; i < length; i++)
        name->text[i] = replacement(printable[i], of_row);
    (void)sprintf(name->text + length, "%s", printable[length] != '\0' ? "..." : "");
    free(printable);
    return true;
}

bool jr_paje_name_claim(struct jr_paje_name *name, struct jr_map *taken, uint32_t scope)
{
    const uint64_t plain = jr_hash_text(name->text, scope);
    uint64_t bearers = jr_map_get(taken, plain);
    if (bearers == 0)
        return jr_map_set(taken, plain, 1);
    char *end = strchr(name->text, '\0');
    uint64_t suffixed = 0;
    do {
        (void)sprintf(end, " (%" PRIu64 ")", ++bearers);
        suffixed = jr_hash_text(name->text, scope);
    } while (jr_map_get(taken, suffixed) != 0);
    return jr_map_set(taken, plain, bearers) && jr_map_set(taken, suffixed, 1);
}

enum {
    /* ViTE cuts a row's name by its width, which leaves ten narrow letters or eight wide ones. */
    SHOWN_LETTERS = 10,
    SURE_LETTERS = 8,
    MOST_DIGITS = 5
};

/* The name's start, and its final number or else `attempt`, within SURE_LETTERS. */
static char *abbreviate(const char *name, const char *suffix, uint32_t attempt)
{
    size_t end = strlen(name);
    while (end > 0 && strchr(")]", name[end - 1]) != NULL)
        end--;
    size_t digits = 0;
    while (digits < JR_MIN(end, (size_t)MOST_DIGITS) &&
           isdigit((unsigned char)name[end - 1 - digits]))
        digits++;
    const bool fits = strlen(name) <= (*suffix != '\0' ? SURE_LETTERS : SHOWN_LETTERS);
    if (attempt == 1 && (fits || (digits == 0 && *suffix == '\0')))
        return jr_sprintf("%s%s", name, suffix);
    char tail[SURE_LETTERS + 1] = "";
    if (attempt > 1)
        (void)snprintf(tail, sizeof tail, "#%u", (uint16_t)attempt);
    else if (digits > 0)
        (void)snprintf(tail, sizeof tail, "~%.*s", (int)digits, name + end - digits);
    size_t head = jr_length_within(name, SURE_LETTERS - strlen(tail));
    while (head > 1 && *tail != '\0' && strchr(" -_.0123456789", name[head - 1]) != NULL)
        head--;
    return jr_sprintf("%.*s%s%s", (int)head, name, tail, suffix);
}

char *jr_paje_legible_name(struct jr_map *taken, const char *name, const char *suffix)
{
    for (uint32_t attempt = 1;; attempt++) {
        char *legible = abbreviate(name, suffix, attempt);
        if (legible == NULL)
            return NULL;
        const uint64_t key = jr_hash_bytes(legible, strnlen(legible, SHOWN_LETTERS), 0);
        const bool is_free = jr_map_get(taken, key) == 0;
        if (is_free && jr_map_set(taken, key, true))
            return legible;
        free(legible);
        if (is_free)
            return NULL;
    }
}

struct jr_paje_colour jr_paje_colour_of(const char *text)
{
    /* In hundredths: greens and turquoises, and strong magentas, none of which any state has. */
    const uint64_t hash = jr_hash_text(text, 0) * UINT64_C(0x9e3779b97f4a7c15) >> 24;
    const bool is_green = (hash & 3) != 0;
    const uint32_t high = 55 + (uint32_t)(hash >> 2 & 0xff) % 45;
    const uint32_t some = (uint32_t)(hash >> 10 & 0xff) % (high / 2 + 1);
    const uint32_t other = (uint32_t)(hash >> 18 & 0xff) % (high * 3 / 4);
    struct jr_paje_colour colour;
    (void)sprintf(colour.text, "0.%02u 0.%02u 0.%02u", (is_green ? some : high) % 100,
                  (is_green ? high : some / 5) % 100, (is_green ? other : high - other / 4) % 100);
    return colour;
}
