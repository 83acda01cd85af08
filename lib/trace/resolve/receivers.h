/* A constructor's receiver is known only after super(), and is put back on the entry. */
#ifndef JR_TRACE_RESOLVE_RECEIVERS_H
#define JR_TRACE_RESOLVE_RECEIVERS_H

#include "trace/resolve/stage.h"

void jr_place_receivers(struct jr_resolver *resolver, struct jr_slice *raw);

#endif
