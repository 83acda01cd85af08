/* The bytecode of hooks, and of the arguments that they share with value probes. */
#ifndef JR_CLASSFILE_HOOKS_H
#define JR_CLASSFILE_HOOKS_H

#include "classfile/editor.h"

/* Gives a new local, from `slot` on, to each argument that a hook takes after the entry. */
size_t jr_hooks_allot_slots(struct jr_editor *editor, size_t slot);
/* Fills those locals, since the method is free to overwrite its own. */
void jr_hooks_keep_arguments(struct jr_editor *editor);

/* Pushes `this` or a parameter at the entry, or the result at an exit, and returns its type. */
struct jr_value_type jr_hooks_push_value(struct jr_editor *editor, uint16_t argument);

void jr_hooks_write_entries(struct jr_editor *editor);
void jr_hooks_write_exits(struct jr_editor *editor, bool is_thrown);
/* Copies an instruction, with the hooks around it if it is a call that has any. */
void jr_hooks_copy_instruction(struct jr_editor *editor, size_t index);

/* The pattern is a name and the start of a descriptor, as in "run(". */
bool jr_method_matches(const char *pattern, struct jr_chunk name, struct jr_chunk descriptor);
/* Whether a method has the call, the fields and the arguments that the hook needs. */
bool jr_hook_fits(const struct jr_hook *hook, const struct jr_outline *outline,
                  const struct jr_declaration *method);

#endif
