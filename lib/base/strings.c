#include "base/strings.h"

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NO_BREAK_SPACE "\u00a0"

char *jr_vsprintf(const char *format, va_list arguments)
{
    char *text = NULL;
    return vasprintf(&text, format, arguments) < 0 ? NULL : text;
}

char *jr_sprintf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = jr_vsprintf(format, arguments);
    va_end(arguments);
    return text;
}

const char *jr_after_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

bool jr_has_suffix(const char *text, const char *suffix)
{
    return strlen(text) >= strlen(suffix) &&
           strcmp(strchr(text, '\0') - strlen(suffix), suffix) == 0;
}

const char *jr_skip_blanks(const char *text)
{
    for (;;) {
        text += strspn(text, JR_BLANKS);
        if (!jr_has_prefix(text, NO_BREAK_SPACE))
            return text;
        text += strlen(NO_BREAK_SPACE);
    }
}

char *jr_trim(char *text)
{
    text += jr_skip_blanks(text) - text;
    char *end = text;
    for (const char *at = text; *at != '\0'; at = jr_skip_blanks(at + 1))
        end = text + (at - text) + 1;
    *end = '\0';
    return text;
}

char *jr_replace(char *text, char from, char to)
{
    for (char *at = text; (at = strchr(at, from)) != NULL; at++)
        *at = to;
    return text;
}

size_t jr_length_within(const char *text, size_t most)
{
    size_t length = strnlen(text, most);
    while (length > 0 && ((uint8_t)text[length] & 0xc0) == 0x80)
        length--;
    return length;
}

void jr_list_add(char *list, size_t size, const char *separator, const char *item)
{
    const size_t used = strlen(list);
    (void)snprintf(list + used, size - used, "%s%s", used > 0 ? separator : "", item);
}

bool jr_has_word(const char *list, const char *word)
{
    for (const char *at = list; (at = strstr(at, word)) != NULL; at++)
        if ((at == list || isalpha((unsigned char)at[-1]) == 0) &&
            isalpha((unsigned char)at[strlen(word)]) == 0)
            return true;
    return false;
}

bool jr_is_shell_word(const char *text)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./@%+=:,-";
    return text[strspn(text, plain)] == '\0';
}

char *jr_quote(const char *text)
{
    char *quoted = malloc((2 * strlen(text)) + sizeof "\"\"");
    if (quoted == NULL)
        return NULL;
    char *out = stpcpy(quoted, "\"");
    for (; *text != '\0'; text++) {
        if (*text == '"' || *text == '\\')
            *out++ = '\\';
        *out++ = *text;
    }
    memcpy(out, "\"", sizeof "\"");
    return quoted;
}

char *jr_shell_word(const char *text)
{
    static const char quote[] = "'\\''";
    if (jr_is_shell_word(text))
        return strdup(text);
    char *word = malloc(strlen(text) * strlen(quote) + sizeof "''");
    if (word == NULL)
        return NULL;
    char *end = stpcpy(word, "'");
    for (; *text != '\0'; text++)
        end = *text == '\'' ? stpcpy(end, quote) : mempcpy(end, text, 1);
    (void)stpcpy(end, "'");
    return word;
}
