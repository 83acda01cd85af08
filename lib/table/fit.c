#include "table/fit.h"

#include "output/print.h"

#include <locale.h>
#include <stdlib.h>
#include <wchar.h>

static const char ellipsis[] = "...";

/* Output is UTF-8 whatever the user's locale, so widths are too. */
static size_t next_width(const char **text)
{
    static locale_t unicode;
    const uint32_t code = jr_text_next(text);
    if (code < 0x80)
        return 1;
    if (unicode == NULL)
        unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t previous = uselocale(unicode);
    const int width = wcwidth((wchar_t)code);
    uselocale(previous);
    return width < 0 ? 1 : (size_t)width;
}

/* For the caller to free; NULL when out of memory. */
static char *make_printable(const char *text, size_t *width, struct jr_error *error)
{
    char *printable = jr_text_escape(text, JR_TEXT_PRINTABLE);
    *width = 0;
    if (printable == NULL)
        jr_fail_memory(error);
    for (const char *at = printable; at != NULL && *at != '\0';)
        *width += next_width(&at);
    return printable;
}

size_t jr_fit_width(const char *text, struct jr_error *error)
{
    size_t width = 0;
    free(make_printable(text, &width, error));
    return width;
}

size_t jr_print_fitted(struct jr_output *output, const char *text, size_t room)
{
    size_t width = 0;
    char *printable = make_printable(text, &width, output->error);
    if (printable == NULL)
        return 0;
    const char *tail = printable;
    if (width > room) {
        jr_print_text(output, ellipsis);
        for (width += strlen(ellipsis); width > room && *tail != '\0';)
            width -= next_width(&tail);
    }
    jr_print_text(output, tail);
    free(printable);
    return width;
}
