/* Text as wide as a terminal draws it. */
#ifndef JR_TABLE_FIT_H
#define JR_TABLE_FIT_H

#include "output/output.h"

/* The columns that printable text takes. */
size_t jr_text_width(const char *printable);

/*
 * Shortens printable texts in place to `room` columns. A name loses its start, since its end says
 * the most, and text with blanks loses its middle. Texts that would then look alike keep the part
 * in which they differ instead, or else stay whole. False when out of memory.
 */
bool jr_fit_texts(char **texts, size_t count, size_t room);

/* Prints one text, shortened in the same way. */
void jr_print_fitted(struct jr_output *output, const char *text, size_t room);

#endif
