/* Text as wide as a terminal draws it. */
#ifndef JR_TABLE_FIT_H
#define JR_TABLE_FIT_H

#include "output/output.h"

/* The columns that the printable form of `text` takes. */
size_t jr_fit_width(const char *text, struct jr_error *error);

/*
 * Prints it in at most `room` columns, and returns how many it took. A name is cut at its start,
 * since its end says the most.
 */
size_t jr_print_fitted(struct jr_output *output, const char *text, size_t room);

#endif
