/* The options that jrastro-record passes on to the agent. */
#ifndef JR_RECORD_FLAGS_H
#define JR_RECORD_FLAGS_H

#include "base/error.h"

#include <popt.h>
#include <stdint.h>

struct poptOption *flags_options(void);

/*
 * Those that were given, as the lines of a config file, for the caller to free.
 * The agent's own parser checks them, so that no JVM is started only to refuse them.
 * `most_snapshots` is zero without --trigger.
 */
char *flags_config(uint64_t *most_snapshots, struct jr_error *error);

#endif
