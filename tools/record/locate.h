/* Finds the agent that belongs to this command. */
#ifndef JR_RECORD_LOCATE_H
#define JR_RECORD_LOCATE_H

#include "base/error.h"

/* An absolute path for the caller to free, or NULL. */
char *locate_agent(struct jr_error *error);

#endif
