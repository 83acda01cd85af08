#include "html/json.h"

#include "base/strings.h"
#include "output/print.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    LONGEST_TEXT = 2000,
    LONGEST_LABEL = 300
};

enum label_kind {
    LABEL_SITE,
    LABEL_LOCK,
    LABEL_NAME
};

static void begin_value(struct jr_json *json, const char *key)
{
    if (json->needs_comma)
        jr_print_text(json->output, ",");
    if (key != NULL)
        jr_print(json->output, "\"%s\":", key);
    json->needs_comma = true;
}

void jr_json_open(struct jr_json *json, const char *key, char bracket)
{
    begin_value(json, key);
    jr_output_write(json->output, &bracket, 1);
    json->needs_comma = false;
}

void jr_json_close(struct jr_json *json, char bracket)
{
    jr_output_write(json->output, &bracket, 1);
    json->needs_comma = true;
}

void jr_json_number(struct jr_json *json, const char *key, int64_t number)
{
    begin_value(json, key);
    jr_print(json->output, "%" PRId64, number);
}

void jr_json_null(struct jr_json *json)
{
    begin_value(json, NULL);
    jr_print_text(json->output, "null");
}

void jr_json_numbers(struct jr_json *json, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char *out = jr_output_reserve(json->output, JR_NUMBER_ROOM + 1);
        if (json->needs_comma)
            *out++ = ',';
        json->output->at = jr_put_decimal(out, numbers[i]);
        json->needs_comma = true;
    }
}

/* With no '<', nothing in it can end the script element. */
static void write_text(struct jr_json *json, const char *key, const char *text, size_t most)
{
    char *printable = jr_text_escape(text != NULL ? text : "", JR_TEXT_PRINTABLE);
    if (printable == NULL) {
        jr_fail_memory(json->output->error);
        return;
    }
    begin_value(json, key);
    jr_print_text(json->output, "\"");
    const size_t length = jr_length_within(printable, most);
    for (const char *at = printable; at < printable + length; at++) {
        if (*at == '<' || *at == '"' || *at == '\\')
            jr_print(json->output, "\\u%04x", (unsigned)*at);
        else
            jr_output_write(json->output, at, 1);
    }
    jr_print_text(json->output, printable[length] != '\0' ? "...\"" : "\"");
    free(printable);
}

void jr_json_text(struct jr_json *json, const char *key, const char *text)
{
    write_text(json, key, text, LONGEST_TEXT);
}

void jr_json_text_and_free(struct jr_json *json, const char *key, char *text)
{
    if (text == NULL)
        jr_fail_memory(json->output->error);
    jr_json_text(json, key, text);
    free(text);
}

static char *make_label(const struct jr_catalogue *catalogue, enum label_kind kind, uint64_t id)
{
    if (kind == LABEL_SITE)
        return jr_site_label(catalogue, jr_site_of_key(id));
    return kind == LABEL_LOCK ? jr_lock_label(catalogue, id) : strdup(jr_name(catalogue, id));
}

static uint32_t place_of(struct jr_json *json, enum label_kind kind, uint64_t id)
{
    const uint64_t key = id << 2 | kind;
    const uint64_t known = jr_map_get(&json->label_places, key);
    if (id == 0 || known != 0)
        return (uint32_t)known;
    char *label = make_label(json->catalogue, kind, id);
    if (label == NULL || !JR_PUSH(json->labels, label)) {
        free(label);
        jr_fail_memory(json->output->error);
    } else if (!jr_map_set(&json->label_places, key, json->labels.count)) {
        jr_fail_memory(json->output->error);
    }
    return (uint32_t)json->labels.count;
}

uint32_t jr_json_method(struct jr_json *json, uint32_t method)
{
    return jr_json_site(json, (struct jr_site){method, 0});
}

uint32_t jr_json_site(struct jr_json *json, struct jr_site site)
{
    return place_of(json, LABEL_SITE, jr_site_key(site));
}

uint32_t jr_json_object(struct jr_json *json, uint32_t lock, uint32_t name)
{
    return lock != 0 ? place_of(json, LABEL_LOCK, lock) : place_of(json, LABEL_NAME, name);
}

void jr_json_write_labels(struct jr_json *json, const char *key)
{
    jr_json_open(json, key, '[');
    jr_json_text(json, NULL, "");
    for (size_t i = 0; i < json->labels.count; i++) {
        write_text(json, NULL, json->labels.items[i], LONGEST_LABEL);
        free(json->labels.items[i]);
    }
    jr_json_close(json, ']');
    free((void *)json->labels.items);
    jr_map_free(&json->label_places);
}
