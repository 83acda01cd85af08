#include "output/json.h"

#include "base/strings.h"

#include <stdlib.h>

enum {
    LONGEST_IN_PAGE = 2000
};

void jr_json_open(struct jr_json *json, const char *key, char bracket)
{
    jr_json_key(json, key);
    *json->output->at++ = bracket;
    json->needs_comma = false;
}

void jr_json_close(struct jr_json *json, char bracket)
{
    json->needs_comma = false;
    jr_json_key(json, NULL);
    *json->output->at++ = bracket;
}

void jr_json_number(struct jr_json *json, const char *key, int64_t number)
{
    jr_json_key(json, key);
    if (number < 0)
        *json->output->at++ = '-';
    json->output->at =
        jr_put_decimal(json->output->at, number < 0 ? 0 - (uint64_t)number : (uint64_t)number);
}

void jr_json_null(struct jr_json *json, const char *key)
{
    jr_json_key(json, key);
    jr_print_text(json->output, "null");
}

void jr_json_counts(struct jr_json *json, const uint64_t *counts, size_t length)
{
    for (size_t i = 0; i < length; i++)
        jr_json_count(json, NULL, counts[i]);
}

static void write_for_page(struct jr_output *output, const char *text)
{
    char *printable = jr_text_escape(text, JR_TEXT_PRINTABLE);
    if (printable == NULL) {
        jr_fail_memory(output->error);
        return;
    }
    const size_t length = jr_length_within(printable, LONGEST_IN_PAGE);
    for (const char *at = printable; at < printable + length; at++) {
        if (*at == '<' || *at == '"' || *at == '\\')
            jr_print(output, "\\u%04x", (unsigned)*at);
        else
            jr_output_write(output, at, 1);
    }
    jr_print_text(output, printable[length] != '\0' ? "..." : "");
    free(printable);
}

static bool is_plain(const char *text)
{
    while (*text >= ' ' && *text <= '~' && *text != '"' && *text != '\\')
        text++;
    return *text == '\0';
}

void jr_json_text(struct jr_json *json, const char *key, const char *text)
{
    jr_json_key(json, key);
    *json->output->at++ = '"';
    if (text != NULL && json->is_in_page)
        write_for_page(json->output, text);
    else if (text != NULL && is_plain(text))
        jr_print_text(json->output, text);
    else if (text != NULL)
        jr_print_escaped(json->output, text, JR_TEXT_JSON);
    jr_print_text(json->output, "\"");
}

void jr_json_text_and_free(struct jr_json *json, const char *key, char *text)
{
    if (text == NULL)
        jr_fail_memory(json->output->error);
    jr_json_text(json, key, text);
    free(text);
}
