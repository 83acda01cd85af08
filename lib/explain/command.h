/* The commands that answers end with, quoted for the shell. */
#ifndef JR_EXPLAIN_COMMAND_H
#define JR_EXPLAIN_COMMAND_H

#include "analysis/ranking.h"
#include "output/output.h"

/* The options of the filter that are of these jr_filter_kinds. */
void jr_print_filters(struct jr_output *output, const struct jr_selection *selection,
                      uint32_t kinds);
/* The options that choose, with the same filters so that ranks are the same. `glob` may be NULL. */
void jr_print_choice(struct jr_output *output, enum jr_choice choice, const char *glob,
                     const struct jr_selection *selection);
/* Starts a command of jrastro-explain with those. */
void jr_print_explain_command(struct jr_output *output, enum jr_choice choice, const char *glob,
                              const struct jr_selection *selection);
/* Ends a command with its inputs. */
void jr_print_inputs(struct jr_output *output, const struct jr_trace_options *source);

#endif
