/* Where the parts of a class file lie. */
#ifndef JR_CLASSFILE_OUTLINE_H
#define JR_CLASSFILE_OUTLINE_H

#include "classfile/pool.h"

struct jr_outline {
    struct jr_chunk header; /* what precedes the pool */
    uint16_t minor_version;
    uint16_t major_version;
    struct jr_pool pool;
    struct jr_chunk body; /* what follows it */
    uint16_t class_index;
    /* These start with their count, and run to the end of the file. */
    struct jr_chunk fields;
    struct jr_chunk methods;
    struct jr_chunk attributes;
};

/* A field or a method. */
struct jr_declaration {
    uint16_t access;
    struct jr_chunk name;
    struct jr_chunk descriptor;
    struct jr_chunk attributes; /* with their count */
};

/* Checks the whole outline, and returns NULL or the cause of failure. The pool must be closed
 * either way. */
const char *jr_outline_read(struct jr_outline *outline, struct jr_chunk input);

struct jr_declaration jr_declaration_read(const struct jr_pool *pool, struct jr_chunk *input);

/* Its body has failed if there is none. */
struct jr_attribute jr_attribute_find(const struct jr_pool *pool, struct jr_chunk attributes,
                                      const char *name);

/* The descriptor of an instance field that the class itself declares. It has failed if none. */
struct jr_chunk jr_outline_field_type(const struct jr_outline *outline, const char *name);

/* Whether it is a record with a type annotation on a component. */
bool jr_outline_annotates_component_type(const struct jr_outline *outline);

#endif
