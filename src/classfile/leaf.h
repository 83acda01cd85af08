/*
 * Trivial leaves: short methods with no call, loop, lock or allocation, and nothing that loads or
 * initialises a class. One lasts less than a reading of the clock, and runs no other Java code.
 */
#ifndef JR_CLASSFILE_LEAF_H
#define JR_CLASSFILE_LEAF_H

#include "classfile/editor.h"

enum jr_leaf_kind jr_leaf_kind_of(const struct jr_editor *editor);

/* A field's key in a job's `fields`. */
uint64_t jr_leaf_field_key(struct jr_chunk name, struct jr_chunk descriptor);

#endif
