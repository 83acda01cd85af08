/* A trace as a Pajé timeline. */
#ifndef JR_PAJE_PAJE_H
#define JR_PAJE_PAJE_H

#include "output/output.h"
#include "paje/options.h"
#include "replay/replay.h"

/* Fails the output's error. */
bool jr_paje_write(struct jr_trace *trace, struct jr_selection *selection,
                   const struct jr_paje_options *options, struct jr_output *output,
                   struct jr_paje_counts *counts);

#endif
