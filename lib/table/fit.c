#include "table/fit.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/strings.h"
#include "output/print.h"

#include <locale.h>
#include <stdlib.h>
#include <wchar.h>

#define ELLIPSIS "..."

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

size_t jr_text_width(const char *printable)
{
    size_t width = 0;
    while (*printable != '\0')
        width += next_width(&printable);
    return width;
}

/* The length in bytes of the longest start that fits. */
static int head_length(const char *text, size_t room)
{
    const char *end = text;
    size_t width = 0;
    for (const char *next = text; *next != '\0' && (width += next_width(&next)) <= room;)
        end = next;
    return (int)(end - text);
}

/* The longest end that fits. */
static const char *tail_of(const char *text, size_t room)
{
    for (size_t width = jr_text_width(text); width > room;)
        width -= next_width(&text);
    return text;
}

static char *keep_ends(const char *text, size_t room)
{
    room -= strlen(ELLIPSIS);
    const size_t head = strchr(text, ' ') != NULL ? room * 2 / 3 : 0;
    return jr_sprintf("%.*s" ELLIPSIS "%s", head_length(text, head), text,
                      tail_of(text, room - head));
}

/* It keeps the byte at `place`, with a little of what leads up to it. */
static char *keep_middle(const char *text, size_t place, size_t room)
{
    const size_t lead = room / 3;
    const size_t start = place > lead + strlen(ELLIPSIS) ? jr_length_within(text, place - lead) : 0;
    const char *before = start > 0 ? ELLIPSIS : "";
    text += start;
    room -= strlen(before);
    if (jr_text_width(text) <= room)
        return jr_sprintf("%s%s", before, text);
    return jr_sprintf("%s%.*s" ELLIPSIS, before, head_length(text, room - strlen(ELLIPSIS)), text);
}

struct fitting {
    char **whole;
    char *shortened; /* NULL if it stays whole */
    size_t shared;   /* the most bytes at its start that a different text has too */
    bool is_ambiguous;
};

static int compare_fittings(const void *a, const void *b)
{
    return strcmp(*((const struct fitting *)a)->whole, *((const struct fitting *)b)->whole);
}

/* Once they are sorted, the text that shares the most with another is its neighbour. */
static void find_shared(struct fitting *all, size_t count)
{
    qsort(all, count, sizeof *all, compare_fittings);
    for (size_t i = 1; i < count; i++) {
        const char *before = *all[i - 1].whole;
        const char *text = *all[i].whole;
        size_t length = 0;
        while (text[length] != '\0' && text[length] == before[length])
            length++;
        all[i].shared = text[length] == before[length] ? all[i - 1].shared : length;
    }
    for (size_t i = count, next = 0; i-- > 0;) {
        const size_t own = all[i].shared;
        all[i].shared = JR_MAX(own, next);
        next = i > 0 && compare_fittings(&all[i - 1], &all[i]) != 0 ? own : next;
    }
}

static bool mark_ambiguous(struct fitting *all, size_t count)
{
    struct jr_map firsts = {0};
    bool fits = true;
    for (size_t i = 0; i < count && fits; i++) {
        const char *form = all[i].shortened != NULL ? all[i].shortened : *all[i].whole;
        const uint64_t first = jr_map_get(&firsts, jr_hash_text(form, 0));
        all[i].is_ambiguous = first != 0 && compare_fittings(&all[first - 1], &all[i]) != 0;
        /* The equal texts that follow the first must change with it. */
        for (size_t j = first; all[i].is_ambiguous && !all[j - 1].is_ambiguous &&
                               compare_fittings(&all[first - 1], &all[j - 1]) == 0;
             j++)
            all[j - 1].is_ambiguous = true;
        fits = first != 0 || jr_map_set(&firsts, jr_hash_text(form, 0), i + 1);
    }
    jr_map_free(&firsts);
    return fits;
}

/* A text that cannot be shortened for lack of memory stays whole. */
bool jr_fit_texts(char **texts, size_t count, size_t room)
{
    struct fitting *all = calloc(count, sizeof *all);
    if (all == NULL)
        return false;
    for (size_t i = 0; i < count; i++)
        all[i] = (struct fitting){&texts[i], .shortened = jr_text_width(texts[i]) > room
                                                              ? keep_ends(texts[i], room)
                                                              : NULL};
    find_shared(all, count);
    bool fits = mark_ambiguous(all, count);
    for (size_t i = 0; i < count; i++) {
        if (!all[i].is_ambiguous || all[i].shortened == NULL)
            continue;
        free(all[i].shortened);
        all[i].shortened = keep_middle(*all[i].whole, all[i].shared, room);
    }
    fits = fits && mark_ambiguous(all, count);
    for (size_t i = 0; i < count; i++) {
        const bool stays_whole = all[i].is_ambiguous || all[i].shortened == NULL;
        free(stays_whole ? all[i].shortened : *all[i].whole);
        if (!stays_whole)
            *all[i].whole = all[i].shortened;
    }
    free(all);
    return fits;
}

void jr_print_fitted(struct jr_output *output, const char *text, size_t room)
{
    char *printable = jr_text_escape(text, JR_TEXT_PRINTABLE);
    if (printable != NULL && jr_fit_texts(&printable, 1, room))
        jr_print_text(output, printable);
    else
        jr_fail_memory(output->error);
    free(printable);
}
