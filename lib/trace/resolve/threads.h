/* When threads begin and end, their stacks of calls, and the arrows between them. */
#ifndef JR_TRACE_RESOLVE_THREADS_H
#define JR_TRACE_RESOLVE_THREADS_H

#include "trace/resolve/stage.h"

/* The result is NULL when out of memory. */
struct resolved_thread *jr_begin_thread(struct jr_resolver *resolver, uint32_t id, bool resumed);
bool jr_has_ended(const struct jr_resolver *resolver, uint32_t id);
void jr_free_thread(void *thread);
/* Passes the calls on. The result is false if they had to be counted as lost. */
bool jr_resolve_calls(struct jr_resolver *resolver, uint32_t id, const struct jr_call *calls,
                      size_t count);
/* The arrow begins now. */
void jr_emit_arrow(struct jr_resolver *resolver, enum jr_arrow_kind kind, uint32_t from,
                   uint32_t to, uint64_t end);

#endif
