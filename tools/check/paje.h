/* The verdict of jrastro-check on a Pajé file. */
#ifndef JR_TOOLS_CHECK_PAJE_H
#define JR_TOOLS_CHECK_PAJE_H

#include "output/output.h"

/* Whether a file that can seek begins, gzipped or not, as a Pajé file does. */
bool check_looks_like_paje(int descriptor);

/* Continues the output's line with the verdict, and fails `error` if the file is bad. */
void check_paje(int descriptor, const char *name, struct jr_output *output, struct jr_error *error);

#endif
