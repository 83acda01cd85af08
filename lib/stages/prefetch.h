/* Runs a source a little ahead of its user, on another core. */
#ifndef JR_STAGES_PREFETCH_H
#define JR_STAGES_PREFETCH_H

#include "model/source.h"

struct jr_prefetch;

/* The source is not to be touched until jr_prefetch_stop. */
struct jr_prefetch *jr_prefetch_start(struct jr_slice_source *source, struct jr_error *error);

/* Valid until the next call; NULL at the end or on failure. `damage` learns of any met so far. */
struct jr_slice *jr_prefetch_next(struct jr_prefetch *prefetch, struct jr_error *damage,
                                  struct jr_error *error);

void jr_prefetch_stop(struct jr_prefetch *prefetch);

#endif
