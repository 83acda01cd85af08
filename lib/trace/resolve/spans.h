/* Gives each span its duration, and each object its class. */
#ifndef JR_TRACE_RESOLVE_SPANS_H
#define JR_TRACE_RESOLVE_SPANS_H

#include "trace/resolve/stage.h"

/* Passes the span on. */
void jr_resolve_span(struct jr_resolver *resolver, const struct jr_event *span);
/* For a span that any thread may end, unless it is open already. The end answers `question`. */
void jr_keep_span_open(struct jr_resolver *resolver, const struct resolved_jvm *jvm,
                       enum jr_event_kind kind, uint64_t key, uint64_t question, uint64_t start);
void jr_end_span(struct jr_resolver *resolver, uint32_t thread, uint64_t kind, uint64_t key,
                 uint32_t value);

#endif
