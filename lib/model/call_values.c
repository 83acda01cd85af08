#include "model/call_values.h"

#include "base/strings.h"
#include "format/limits.h"

#include <stdlib.h>
#include <string.h>

/* The index of the first value of the call at `depth`, or of a deeper one. */
static size_t first_at(const jr_call_values *values, size_t depth)
{
    size_t first = values->count;
    while (first > 0 && values->items[first - 1].depth >= depth)
        first--;
    return first;
}

bool jr_call_values_add(jr_call_values *values, size_t depth, const struct jr_event *event)
{
    if (depth == 0 || values->count - first_at(values, depth) >= JR_MAX_CALL_VALUES)
        return true;
    char *text = strndup(event->text_length > 0 ? event->text : "", event->text_length);
    if (text != NULL && JR_PUSH(*values, (struct jr_call_value){text, (uint32_t)event->value.name,
                                                                (uint32_t)depth}))
        return true;
    free(text);
    return false;
}

void jr_call_values_trim(jr_call_values *values, size_t depth)
{
    while (jr_call_has_values(values, depth + 1))
        free(values->items[--values->count].text);
}

void jr_call_values_free(jr_call_values *values)
{
    jr_call_values_trim(values, 0);
    free(values->items);
    *values = (jr_call_values){0};
}

static bool append(jr_bytes *bytes, const char *text)
{
    return *text == '\0' || jr_bytes_append(bytes, text, strlen(text));
}

/* The agent quotes a string that holds the separator, but that of release 1.1 did not. */
static bool append_value(jr_bytes *bytes, const char *text)
{
    if (*text == '"' || strstr(text, "; ") == NULL)
        return append(bytes, text);
    char *quoted = jr_quote(text);
    const bool fits = quoted != NULL && append(bytes, quoted);
    free(quoted);
    return fits;
}

char *jr_call_values_text(const struct jr_catalogue *catalogue, const jr_call_values *values,
                          size_t depth)
{
    jr_bytes text = {0};
    bool is_whole = true;
    for (size_t i = first_at(values, depth); i < values->count && values->items[i].depth == depth;
         i++)
        is_whole = is_whole && append(&text, text.count > 0 ? "; " : "") &&
                   append(&text, jr_name(catalogue, values->items[i].name)) && append(&text, "=") &&
                   append_value(&text, values->items[i].text);
    if (is_whole && JR_PUSH(text, '\0'))
        return (char *)text.items;
    free(text.items);
    return NULL;
}
