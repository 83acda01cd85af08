/* The verdicts of jrastro-check. Each continues a line of the output, and fails `error` if bad. */
#ifndef JR_TOOLS_CHECK_CHECK_H
#define JR_TOOLS_CHECK_CHECK_H

#include "tools/common/reading.h"

/* Whether a file that can seek begins, gzipped or not, as a Pajé file does. */
bool check_looks_like_paje(int descriptor);

void check_paje(int descriptor, const char *name, struct jr_output *output, struct jr_error *error);
void check_trace(const struct reading *reading, const char *input, struct jr_error *error);

#endif
