/* The StackMapTable attribute (JVMS 4.7.4), read and written one frame at a time. */
#ifndef JR_CLASSFILE_FRAMES_H
#define JR_CLASSFILE_FRAMES_H

#include "classfile/code.h"
#include "classfile/descriptor.h"

enum jr_type_tag {
    JR_TYPE_TOP,
    JR_TYPE_INTEGER,
    JR_TYPE_FLOAT,
    JR_TYPE_DOUBLE,
    JR_TYPE_LONG,
    JR_TYPE_NULL,
    JR_TYPE_UNINITIALISED_THIS,
    JR_TYPE_OBJECT,
    JR_TYPE_UNINITIALISED,
};

struct jr_type {
    uint16_t tag;
    uint16_t operand; /* an object's class, or the original offset of a `new` */
};

/* A list of types, in which a long or a double is one item. */
struct jr_types {
    struct jr_buffer items;
};

struct jr_frame_reader {
    struct jr_chunk input;
    size_t remaining;
    size_t offset; /* of the frame that is next; SIZE_MAX after the last */
    uint8_t kind;  /* of that frame */
    struct jr_types locals;
    struct jr_types stack;
};

struct jr_frame_writer {
    struct jr_buffer out;
    size_t count;
    size_t offset;
    struct jr_types locals;
    struct jr_buffer new_offsets; /* the positions in `out` of offsets that are still to be moved */
};

struct jr_type jr_type_of_class(struct jr_pool *pool, struct jr_chunk name);
struct jr_type jr_type_of_value(struct jr_pool *pool, struct jr_value_type value);

static inline size_t jr_types_count(const struct jr_types *types)
{
    return types->items.size / sizeof(struct jr_type);
}

/* Top, past the end of the list. */
struct jr_type jr_types_get(const struct jr_types *types, size_t index);
void jr_types_add(struct jr_types *types, struct jr_type type);
void jr_types_truncate(struct jr_types *types, size_t count);

/* Adds tops until the list fills `slots`. Returns false if it was longer. */
bool jr_types_pad(struct jr_types *types, size_t slots);

/* The caller puts the method's implicit first frame in `locals`. `table` may be empty. */
void jr_frame_reader_start(struct jr_frame_reader *reader, struct jr_chunk table);

/* Moves `locals` and `stack` on to the frame at `offset`. A malformed one fails `input`. */
void jr_frame_reader_next(struct jr_frame_reader *reader);

void jr_frame_writer_add(struct jr_frame_writer *writer, size_t offset,
                         const struct jr_types *locals, const struct jr_types *stack);

/* Writes the attribute's body, once the code has its new offsets. */
void jr_frame_writer_finish(struct jr_frame_writer *writer, const struct jr_code *code,
                            struct jr_buffer *out);

/* Each returns false if memory ran out. */
bool jr_frame_reader_close(struct jr_frame_reader *reader);
bool jr_frame_writer_close(struct jr_frame_writer *writer);

#endif
