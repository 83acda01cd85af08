/* What a trace cannot tell about a cause, and what would tell it. */
#ifndef JR_EXPLAIN_REMEDY_H
#define JR_EXPLAIN_REMEDY_H

#include "path/path.h"

/* A sentence for the caller to free, or NULL. Only a large cause is worth advice on its site. */
char *jr_remedy_for(const struct jr_catalogue *catalogue, const struct jr_paths *paths,
                    const struct jr_step *step, bool is_large);

#endif
