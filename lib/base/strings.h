/* What the C library lacks for plain strings. */
#ifndef JR_BASE_STRINGS_H
#define JR_BASE_STRINGS_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define JR_BLANKS " \t"

/* For the caller to free; NULL when out of memory. */
char *jr_sprintf(const char *format, ...) __attribute__((format(printf, 1, 2)));
char *jr_vsprintf(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

/* What follows the prefix; NULL if the text does not start with it. */
const char *jr_after_prefix(const char *text, const char *prefix);
bool jr_has_suffix(const char *text, const char *suffix);

static inline bool jr_has_prefix(const char *text, const char *prefix)
{
    return jr_after_prefix(text, prefix) != NULL;
}

/* Also skips no-break spaces, which come with text that is copied from a page. */
const char *jr_skip_blanks(const char *text);

/* In double quotes, with a backslash before each of those and itself. As for jr_sprintf. */
char *jr_quote(const char *text);

/* These two work in place. */
char *jr_trim(char *text);
char *jr_replace(char *text, char from, char to);

/* Its length, or as much under `most` bytes as ends between two UTF-8 characters. */
size_t jr_length_within(const char *text, size_t most);

/* Appends to a list in a buffer of `size` bytes, as far as it fits. */
void jr_list_add(char *list, size_t size, const char *separator, const char *item);

/* Whether the list has the word, with no letter on either side. */
bool jr_has_word(const char *list, const char *word);

/* Whether a shell would take it as one word, unquoted and unchanged. */
bool jr_is_shell_word(const char *text);
/* The text as one word of a shell, quoted if need be. For the caller to free; NULL if out of
 * memory. */
char *jr_shell_word(const char *text);

#endif
