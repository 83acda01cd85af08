/* Data flow: how deep the stack is at each instruction, and where a constructor calls super(). */
#ifndef JR_CLASSFILE_FLOW_H
#define JR_CLASSFILE_FLOW_H

#include "classfile/code.h"

/* In slots. */
struct jr_stack_effect {
    size_t pops;
    size_t pushes;
};

struct jr_stack_effect jr_flow_effect(const struct jr_code *code, const struct jr_pool *pool,
                                      size_t index);

/*
 * Sets `phase` and `empties_stack` in each instruction that can be reached. Returns false if the
 * flow makes no sense, or if a constructor overwrites its uninitialised `this` in slot 0, or copies
 * it beyond the first 64 slots of the stack or the locals.
 */
bool jr_flow_analyse(struct jr_code *code, const struct jr_pool *pool, bool constructor);

#endif
