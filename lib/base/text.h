/*
 * Names from the traced program. They are C strings in UTF-8 or in the JVM's modified UTF-8,
 * where NUL is two bytes and a supplementary character is a pair of surrogates.
 */
#ifndef JR_BASE_TEXT_H
#define JR_BASE_TEXT_H

#include "base/array.h"

/* Decodes one code point of a non-empty string. A malformed byte gives U+FFFD. */
uint32_t jr_text_next(const char **text);

enum jr_text_style {
    /* One printable line: controls and lone surrogates become \n, \t, \r or \uXXXX. */
    JR_TEXT_PRINTABLE,
    /* The inside of a JSON string. */
    JR_TEXT_JSON,
    /*
     * A whole RFC 4180 field in which no spreadsheet finds a formula, wherever it splits cells.
     * Tabs and line breaks stay.
     */
    JR_TEXT_CSV,
    /* The same for a terminal, with tabs and line breaks escaped too. */
    JR_TEXT_CSV_PRINTABLE,
};

/* Returns valid UTF-8 for the caller to free, or NULL when out of memory. */
char *jr_text_escape(const char *text, enum jr_text_style style);

#endif
