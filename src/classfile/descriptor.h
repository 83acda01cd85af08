/* Field and method descriptors, such as "[I" and "(JLjava/lang/String;)V". */
#ifndef JR_CLASSFILE_DESCRIPTOR_H
#define JR_CLASSFILE_DESCRIPTOR_H

#include "classfile/bytes.h"

/* In the order of each family of opcodes: iload, lload, fload, dload, aload. */
enum jr_value_kind {
    JR_VALUE_INT,
    JR_VALUE_LONG,
    JR_VALUE_FLOAT,
    JR_VALUE_DOUBLE,
    JR_VALUE_REFERENCE,
    JR_VALUE_VOID,
};

struct jr_value_type {
    enum jr_value_kind kind;
    struct jr_chunk name; /* a primitive's letter, or a class as the constant pool names it */
};

struct jr_signature {
    struct jr_chunk parameters; /* for jr_descriptor_next */
    size_t parameter_slots;
    struct jr_value_type result;
    bool malformed;
};

size_t jr_value_slots(enum jr_value_kind kind);

/* Reads one type; a malformed one fails the chunk. */
struct jr_value_type jr_descriptor_next(struct jr_chunk *descriptor);

struct jr_signature jr_descriptor_signature(struct jr_chunk descriptor);

#endif
