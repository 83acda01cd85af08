#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    REPLACEMENT = 0xfffd,
    LONGEST_ESCAPE = sizeof "\\\\u0000" - 1
};

static uint32_t next_unit(const char **text)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)(*text)++;
    if (bytes[0] < 0x80)
        return bytes[0];
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return REPLACEMENT;
    const size_t more = 1U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & (0x3fU >> more);
    for (size_t i = 1; i <= more; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return REPLACEMENT;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    const bool java_nul = more == 1 && code == 0;
    if ((code < least[more] && !java_nul) || code > 0x10ffff)
        return REPLACEMENT;
    *text += more;
    return code;
}

uint32_t jr_text_next(const char **text)
{
    const uint32_t high = next_unit(text);
    if (high < 0xd800 || high > 0xdbff || **text == '\0')
        return high;
    const char *after = *text;
    const uint32_t low = next_unit(&after);
    if (low < 0xdc00 || low > 0xdfff)
        return high;
    *text = after;
    return 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00);
}

static char *put_utf8(char *out, uint32_t code)
{
    static const uint32_t lead[] = {0, 0xc0, 0xe0, 0xf0};
    const uint32_t more = 0U + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(lead[more] | code >> 6 * more);
    for (uint32_t i = more; i-- > 0;)
        *out++ = (char)(0x80 | (code >> 6 * i & 0x3f));
    return out;
}

static bool is_surrogate(uint32_t code)
{
    return code >= 0xd800 && code <= 0xdfff;
}

/* C0, DEL, C1, line separators, and the marks that reorder a line. */
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

static char *put_code(char *out, uint32_t code, enum jr_text_style style)
{
    const bool spacing = code == '\t' || code == '\n' || code == '\r';
    if (spacing && style != JR_TEXT_CSV)
        return stpcpy(out, code == '\t' ? "\\t" : code == '\n' ? "\\n" : "\\r");
    if (is_surrogate(code) || (is_control(code) && !spacing)) {
        /* Strict JSON parsers refuse a lone surrogate, so there too it is spelled out. */
        if (style == JR_TEXT_JSON && is_surrogate(code))
            *out++ = '\\';
        return out + sprintf(out, "\\u%04x", code);
    }
    if (style == JR_TEXT_JSON && (code == '"' || code == '\\'))
        *out++ = '\\';
    else if (style != JR_TEXT_PRINTABLE && code == '"')
        *out++ = '"';
    return put_utf8(out, code);
}

/* A spreadsheet may also start a cell at these, and then honours no quote that came before. */
#define CELL_BREAKS ";\t\r\n"

static bool starts_a_formula(const char *cell)
{
    cell += strspn(cell, "\"");
    return *cell != '\0' && strchr("=+-@", *cell) != NULL;
}

char *jr_text_escape(const char *text, enum jr_text_style style)
{
    char *escaped = malloc(LONGEST_ESCAPE * strlen(text) + sizeof "\"'\"");
    if (escaped == NULL)
        return NULL;
    const bool csv = style == JR_TEXT_CSV || style == JR_TEXT_CSV_PRINTABLE;
    const bool quoted = csv && strpbrk(text, "\",\r\n") != NULL;
    char *out = escaped;
    if (quoted)
        *out++ = '"';
    if (csv && (*text == '\t' || *text == '\r'))
        *out++ = '\'';
    for (bool starts_cell = true; *text != '\0';) {
        if (csv && starts_cell && starts_a_formula(text))
            *out++ = '\'';
        starts_cell = strchr(CELL_BREAKS, *text) != NULL;
        out = put_code(out, jr_text_next(&text), style);
    }
    if (quoted)
        *out++ = '"';
    *out++ = '\0';
    char *fitted = realloc(escaped, (size_t)(out - escaped));
    return fitted != NULL ? fitted : escaped;
}
