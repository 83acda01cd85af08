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

/* The attributes with annotations that a JVM keeps. */
enum jr_annotation_kind {
    JR_ANNOTATIONS,
    JR_PARAMETER_ANNOTATIONS,
    JR_TYPE_ANNOTATIONS,
    JR_ANNOTATION_DEFAULT,
    JR_ANNOTATION_KINDS
};

extern const char *const jr_annotation_attributes[JR_ANNOTATION_KINDS];

/* Equal for equal annotations of any two pools, and zero for none. Not for those inside code. */
uint64_t jr_annotations_digest(const struct jr_pool *pool, enum jr_annotation_kind kind,
                               struct jr_chunk body);

#endif
