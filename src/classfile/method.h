/* Rewriting one method. docs/probes-in-bytecode.md shows the code that results. */
#ifndef JR_CLASSFILE_METHOD_H
#define JR_CLASSFILE_METHOD_H

#include "classfile/editor.h"

enum jr_method_outcome {
    JR_METHOD_PROBED,
    JR_METHOD_UNCHANGED, /* it has no place for the probes that were planned */
    JR_METHOD_SKIPPED,
    JR_METHOD_OUT_OF_MEMORY,
};

/* Appends the new Code attribute to `out`; what it appends counts only if the method is probed. */
enum jr_method_outcome jr_method_rewrite(const struct jr_method_job *method, struct jr_buffer *out,
                                         enum jr_skip_reason *reason);

#endif
