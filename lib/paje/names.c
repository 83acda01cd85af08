#include "paje/names.h"

#include "base/hash.h"
#include "base/strings.h"
#include "base/text.h"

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

struct jr_paje_colour jr_paje_colour_of(const char *text)
{
    /* In hundredths. Middle tones, since ViTE's background is dark and its arrows are white. */
    const uint64_t hash = jr_hash_text(text, 0) * UINT64_C(0x9e3779b97f4a7c15) >> 24;
    const uint32_t high = 65 + (uint32_t)(hash & 0xff) % 30;
    const uint32_t low = 15 + (uint32_t)(hash >> 8 & 0xff) % 30;
    const size_t strongest = (hash >> 16 & 0xff) % 3;
    const size_t turn = 1 + (hash >> 24 & 1);
    uint32_t parts[3] = {low, low, low};
    parts[strongest] = high;
    parts[(strongest + turn) % 3] += (uint32_t)(hash >> 25) % (high - low);
    struct jr_paje_colour colour;
    (void)sprintf(colour.text, "0.%02u 0.%02u 0.%02u", parts[0] % 100, parts[1] % 100,
                  parts[2] % 100);
    return colour;
}
