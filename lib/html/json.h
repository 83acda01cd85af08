/* The page's data: JSON that is safe inside a script element. page/trace.js has its types. */
#ifndef JR_HTML_JSON_H
#define JR_HTML_JSON_H

#include "model/site.h"
#include "output/output.h"

/* Commas are put in as needed. */
struct jr_json {
    struct jr_output *output;
    const struct jr_catalogue *catalogue;
    bool needs_comma;
    /* Labels are written once, at the end, and are known by their place. The first is empty. */
    JR_ARRAY(char *) labels;
    struct jr_map label_places;
};

/* `key` is NULL inside a list. `bracket` is '[' or '{', and then its match. */
void jr_json_open(struct jr_json *json, const char *key, char bracket);
void jr_json_close(struct jr_json *json, char bracket);

void jr_json_number(struct jr_json *json, const char *key, int64_t number);
void jr_json_null(struct jr_json *json);
/* Controls are spelled out, as on a terminal, and a very long text is cut. */
void jr_json_text(struct jr_json *json, const char *key, const char *text);
/* The same for a text that is to be freed, and is NULL if memory ran out. */
void jr_json_text_and_free(struct jr_json *json, const char *key, char *text);

/* Adds numbers to the open list. */
void jr_json_numbers(struct jr_json *json, const uint64_t *numbers, size_t count);
#define JR_JSON_NUMBERS(json, ...)                         \
    jr_json_numbers(json, (const uint64_t[]){__VA_ARGS__}, \
                    JR_COUNT(((const uint64_t[]){__VA_ARGS__})))

/* Each gives the place of a label. */
uint32_t jr_json_method(struct jr_json *json, uint32_t method);
uint32_t jr_json_site(struct jr_json *json, struct jr_site site);
/* The lock's, or else the name's. */
uint32_t jr_json_object(struct jr_json *json, uint32_t lock, uint32_t name);

/* Writes the labels, and frees them. */
void jr_json_write_labels(struct jr_json *json, const char *key);

#endif
