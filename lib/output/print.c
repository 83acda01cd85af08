#include "output/print.h"

#include "base/strings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define TENS(p) p "0", p "1", p "2", p "3", p "4", p "5", p "6", p "7", p "8", p "9"
#define HUNDREDS(p)                                                                            \
    TENS(p "0"), TENS(p "1"), TENS(p "2"), TENS(p "3"), TENS(p "4"), TENS(p "5"), TENS(p "6"), \
        TENS(p "7"), TENS(p "8"), TENS(p "9")

const char jr_digit_triples[1000][4] = {
    HUNDREDS("0"), HUNDREDS("1"), HUNDREDS("2"), HUNDREDS("3"), HUNDREDS("4"),
    HUNDREDS("5"), HUNDREDS("6"), HUNDREDS("7"), HUNDREDS("8"), HUNDREDS("9"),
};

char *jr_put_decimal(char *out, uint64_t value)
{
    uint32_t triples[6];
    size_t count = 0;
    for (; value >= 1000; value /= 1000)
        triples[count++] = (uint32_t)(value % 1000);
    const size_t zeros = 0U + (value < 100) + (value < 10);
    uint32_t leading = 0;
    memcpy(&leading, jr_digit_triples[value], sizeof leading);
    leading >>= 8 * zeros;
    memcpy(out, &leading, sizeof leading);
    out += 3 - zeros;
    while (count > 0)
        out = jr_put_triple(out, triples[--count]);
    return out;
}

static void print_and_free(struct jr_output *output, char *text)
{
    if (text == NULL)
        jr_fail_memory(output->error);
    else
        jr_print_text(output, text);
    free(text);
}

void jr_print(struct jr_output *output, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_and_free(output, jr_vsprintf(format, arguments));
    va_end(arguments);
}

void jr_print_escaped(struct jr_output *output, const char *text, enum jr_text_style style)
{
    print_and_free(output, jr_text_escape(text, style));
}
