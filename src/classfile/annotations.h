/* Annotations (JVMS 4.7.16). */
#ifndef JR_CLASSFILE_ANNOTATIONS_H
#define JR_CLASSFILE_ANNOTATIONS_H

#include "classfile/plan.h"
#include "classfile/pool.h"

/* Reads past one annotation, and returns the index of its type's descriptor. */
uint16_t jr_annotation_skip(struct jr_chunk *input);

/* Notes the JDK's marks that are in the body of a RuntimeVisibleAnnotations attribute. */
void jr_annotations_mark(const struct jr_pool *pool, struct jr_chunk body,
                         struct jr_method_info *method);

#endif
