/* Where the probes go among a method's own instructions. */
#ifndef JR_CLASSFILE_BODY_H
#define JR_CLASSFILE_BODY_H

#include "classfile/editor.h"

/* Writes all of the new code, and gives each instruction its new offsets. */
void jr_body_write(struct jr_editor *editor);

#endif
