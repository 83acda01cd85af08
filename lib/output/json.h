/* The one writer of JSON. It puts the commas in, and its failures go to the output's error. */
#ifndef JR_OUTPUT_JSON_H
#define JR_OUTPUT_JSON_H

#include "output/print.h"

struct jr_json {
    struct jr_output *output;
    /* For the inside of a script element: no '<' is written, and texts read as on a terminal. */
    bool is_in_page;
    bool needs_comma, needs_line;
};

/*
 * Writes what comes before a value, and leaves JR_NUMBER_ROOM after it. `key` needs no escaping,
 * and is NULL inside a list.
 */
static inline void jr_json_key(struct jr_json *json, const char *key)
{
    const size_t length = key != NULL ? strlen(key) : 0;
    char *out = jr_output_reserve(json->output, length + sizeof ",\n\"\":" + JR_NUMBER_ROOM);
    if (json->needs_comma)
        *out++ = ',';
    if (json->needs_line)
        *out++ = '\n';
    if (key != NULL) {
        *out++ = '"';
        out = mempcpy(mempcpy(out, key, length), "\":", 2);
    }
    json->output->at = out;
    json->needs_comma = true;
    json->needs_line = false;
}

/* `bracket` is '[' or '{', and then its match. */
void jr_json_open(struct jr_json *json, const char *key, char bracket);
void jr_json_close(struct jr_json *json, char bracket);

/* The next value or closing bracket starts a line. */
static inline void jr_json_new_line(struct jr_json *json)
{
    json->needs_line = true;
}

static inline void jr_json_count(struct jr_json *json, const char *key, uint64_t count)
{
    jr_json_key(json, key);
    json->output->at = jr_put_decimal(json->output->at, count);
}

void jr_json_number(struct jr_json *json, const char *key, int64_t number);
void jr_json_null(struct jr_json *json, const char *key);

/* NULL is an empty text. */
void jr_json_text(struct jr_json *json, const char *key, const char *text);
/* This frees the text, which is NULL if memory ran out. */
void jr_json_text_and_free(struct jr_json *json, const char *key, char *text);

/* Adds numbers to the open list. */
void jr_json_counts(struct jr_json *json, const uint64_t *counts, size_t length);
#define JR_JSON_COUNTS(json, ...)                         \
    jr_json_counts(json, (const uint64_t[]){__VA_ARGS__}, \
                   JR_COUNT(((const uint64_t[]){__VA_ARGS__})))

#endif
