/* Text and numbers onto an output, in no locale. */
#ifndef JR_OUTPUT_PRINT_H
#define JR_OUTPUT_PRINT_H

#include "base/text.h"
#include "output/output.h"

#include <string.h>

void jr_print(struct jr_output *output, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Allocates, so a hot path should keep what jr_text_escape returns instead. */
void jr_print_escaped(struct jr_output *output, const char *text, enum jr_text_style style);

static inline void jr_print_text(struct jr_output *output, const char *text)
{
    jr_output_write(output, text, strlen(text));
}

static inline enum jr_text_style jr_csv_style(const struct jr_output *output)
{
    return output->is_terminal ? JR_TEXT_CSV_PRINTABLE : JR_TEXT_CSV;
}

/* For hot paths, within reserved room. Each needs JR_NUMBER_ROOM bytes, and returns its end. */
enum {
    JR_NUMBER_ROOM = 32
};

extern const char jr_digit_triples[1000][4];

/* Exactly three digits of a value under 1000. */
static inline char *jr_put_triple(char *out, uint32_t value)
{
    memcpy(out, jr_digit_triples[value], 4);
    return out + 3;
}

char *jr_put_decimal(char *out, uint64_t value);

/* Nanoseconds as seconds with nine decimals. */
static inline char *jr_put_seconds(char *out, uint64_t nanoseconds)
{
    const uint64_t whole = nanoseconds / 1000000000;
    const uint32_t fraction = (uint32_t)(nanoseconds % 1000000000);
    if (whole < 10)
        *out++ = (char)('0' + whole);
    else
        out = jr_put_decimal(out, whole);
    *out++ = '.';
    out = jr_put_triple(out, fraction / 1000000);
    out = jr_put_triple(out, fraction / 1000 % 1000);
    return jr_put_triple(out, fraction % 1000);
}

#endif
