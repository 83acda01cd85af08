/*
 * Stacks are taken once a wait has proved long, and are wanted from its start. So each wait asks
 * for its own stack and its waker's, and each contended lock for the next stack of a holder.
 */
#ifndef JR_TRACE_RESOLVE_STACKS_H
#define JR_TRACE_RESOLVE_STACKS_H

#include "trace/resolve/stage.h"

/* Within the resolver, a stack is a frame, with this bit if it repeats an earlier one. */
#define JR_STACK_IS_INFERRED (UINT32_C(1) << 31)

static inline uint32_t jr_stack_from(uint64_t frame, uint64_t is_inferred)
{
    return (uint32_t)frame | (frame != 0 && is_inferred != 0 ? JR_STACK_IS_INFERRED : 0);
}

/* Splits a stack into an event's two fields. */
static inline void jr_put_stack(uint64_t stack, uint64_t *frame, uint64_t *is_inferred)
{
    *frame = stack & (JR_STACK_IS_INFERRED - 1);
    *is_inferred = (stack & JR_STACK_IS_INFERRED) != 0;
}

void jr_see_waker(struct jr_resolver *resolver, const struct resolved_thread *waker,
                  struct resolved_thread *waiter, uint32_t stack);
/* Gives a STATE the stacks of the wait, and of `holder` or, if that is zero, of the waker. */
void jr_add_stacks(const struct jr_resolver *resolver, const struct resolved_thread *thread,
                   uint32_t holder, struct jr_event *state);

#endif
