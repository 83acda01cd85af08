/* The bytecode of each probe. */
#ifndef JR_CLASSFILE_PROBES_H
#define JR_CLASSFILE_PROBES_H

#include "classfile/editor.h"

/* Fills the new locals. It comes first, outside every handler's range. */
void jr_probe_enter(struct jr_editor *editor);
void jr_probe_entry_hooks(struct jr_editor *editor);

void jr_probe_constructed(struct jr_editor *editor);
void jr_probe_array(struct jr_editor *editor);

/* At a handler, whose frame was read last. It leaves the exception on the stack. */
void jr_probe_caught(struct jr_editor *editor, const struct jr_instruction *handler);

/* Whether the returns may share an exit, or the handler for a failed one. */
bool jr_probe_can_merge_results(const struct jr_editor *editor);

/* Takes the place of a return instruction. */
void jr_probe_return(struct jr_editor *editor);

/* The code at each label, which follows the method's body. */
void jr_probe_shared_exit(struct jr_editor *editor);
void jr_probe_exit_failed(struct jr_editor *editor);
void jr_probe_catch_all(struct jr_editor *editor, enum jr_label label);

#endif
