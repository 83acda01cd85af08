/* The options that jrastro-record passes on to the agent. */
#ifndef JR_RECORD_FLAGS_H
#define JR_RECORD_FLAGS_H

#include "base/error.h"

#include <popt.h>

struct poptOption *flags_options(void);

/*
 * Those that were given, as the lines of a config file, for the caller to free.
 * The agent's own parser checks them, so that no JVM is started only to refuse them.
 */
char *flags_config(struct jr_error *error);

#endif
