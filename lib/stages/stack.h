/* A thread's open calls, for stages that need no more of them than their entries. */
#ifndef JR_STAGES_STACK_H
#define JR_STAGES_STACK_H

#include "model/slice.h"

/* Applies calls up to the first exit that has no entry, and returns how many that was. */
size_t jr_stack_apply(jr_calls *stack, const struct jr_call *calls, size_t count,
                      struct jr_error *error);

#endif
