/*
 * A window opens with what was in progress, and some of that ends at once. So the lines that begin
 * states at its first instant are held back, until it is known which of those states have a length.
 */
#ifndef JR_PAJE_EDGE_H
#define JR_PAJE_EDGE_H

#include "base/array.h"
#include "base/map.h"
#include "output/output.h"

struct jr_held_line {
    char *text;   /* NULL once its state has ended */
    size_t below; /* the place, plus one, of the line before it on its row */
};

/* A zeroed one holds nothing. */
struct jr_window_edge {
    JR_ARRAY(struct jr_held_line) lines;
    struct jr_map tops; /* a row, to the place of its last line, plus one */
};

/* False when out of memory. */
bool jr_edge_push(struct jr_window_edge *edge, uint32_t row, const char *line, size_t length);
/* False if the row has no state. */
bool jr_edge_pop(struct jr_window_edge *edge, uint32_t row);
/* Writes the lines that are left, and empties it. */
void jr_edge_release(struct jr_window_edge *edge, struct jr_output *output);

#endif
