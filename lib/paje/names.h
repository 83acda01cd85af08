/* Names and colours that every Pajé reader accepts. */
#ifndef JR_PAJE_NAMES_H
#define JR_PAJE_NAMES_H

#include "base/map.h"

/* ViTE takes lines of up to 4096 bytes. */
enum {
    JR_PAJE_LONGEST_NAME = 1000
};

struct jr_paje_name {
    char text[JR_PAJE_LONGEST_NAME + sizeof "... (18446744073709551615)"];
};

/* Fit to stand between double quotes. ViTE's SVG also needs a row's name free of markup. */
bool jr_paje_name_clean(struct jr_paje_name *name, const char *text, bool of_row);

/* Adds a suffix if `taken` has the name in that scope, then takes it. */
bool jr_paje_name_claim(struct jr_paje_name *name, struct jr_map *taken, uint32_t scope);

/*
 * ViTE shows ten letters of a row's name. The result differs within those from each name in
 * `taken`, and keeps a final number there. The caller frees it; NULL when out of memory.
 */
char *jr_paje_legible_name(struct jr_map *taken, const char *name, const char *suffix);

struct jr_paje_colour {
    char text[sizeof "0.00 0.00 0.00"];
};

/* The same for the same text, in every trace. */
struct jr_paje_colour jr_paje_colour_of(const char *text);

#endif
