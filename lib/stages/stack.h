/* Keeps a thread's stack as the entries of its open calls. */
#ifndef JR_STAGES_STACK_H
#define JR_STAGES_STACK_H

#include "model/slice.h"

/* Applies calls up to the first exit that has no entry, and returns how many that was. */
size_t jr_stack_apply(jr_calls *stack, const struct jr_call *calls, size_t count,
                      struct jr_error *error);

#endif
