#include "classfile/frames.h"

/* The first number of each kind of frame. */
enum frame_kind {
    SAME = 0,
    ONE_ON_STACK = 64,
    RESERVED = 128,
    ONE_ON_STACK_EXTENDED = 247,
    SAME_EXTENDED = 251, /* just below it, locals are chopped; just above, appended */
    FULL = 255,
};

struct jr_type jr_type_of_class(struct jr_pool *pool, struct jr_chunk name)
{
    return (struct jr_type){JR_TYPE_OBJECT, jr_pool_add_class(pool, name)};
}

struct jr_type jr_type_of_value(struct jr_pool *pool, struct jr_value_type value)
{
    static const uint16_t tags[] = {
        [JR_VALUE_INT] = JR_TYPE_INTEGER, [JR_VALUE_LONG] = JR_TYPE_LONG,
        [JR_VALUE_FLOAT] = JR_TYPE_FLOAT, [JR_VALUE_DOUBLE] = JR_TYPE_DOUBLE,
        [JR_VALUE_VOID] = JR_TYPE_TOP,
    };
    if (value.kind == JR_VALUE_REFERENCE)
        return jr_type_of_class(pool, value.name);
    return (struct jr_type){.tag = tags[value.kind]};
}

struct jr_type jr_types_get(const struct jr_types *types, size_t index)
{
    struct jr_type type = {.tag = JR_TYPE_TOP};
    if (index < jr_types_count(types))
        memcpy(&type, types->items.bytes + (index * sizeof type), sizeof type);
    return type;
}

void jr_types_add(struct jr_types *types, struct jr_type type)
{
    jr_buffer_append(&types->items, &type, sizeof type);
}

void jr_types_truncate(struct jr_types *types, size_t count)
{
    types->items.size = count * sizeof(struct jr_type);
}

bool jr_types_pad(struct jr_types *types, size_t slots)
{
    size_t used = 0;
    for (size_t i = 0; i < jr_types_count(types); i++) {
        const uint16_t tag = jr_types_get(types, i).tag;
        used += tag == JR_TYPE_LONG || tag == JR_TYPE_DOUBLE ? 2 : 1;
    }
    for (; used < slots; used++)
        jr_types_add(types, (struct jr_type){.tag = JR_TYPE_TOP});
    return used == slots;
}

static void read_types(struct jr_chunk *input, size_t count, struct jr_types *types)
{
    for (size_t i = 0; i < count && !input->failed; i++) {
        struct jr_type type = {.tag = jr_chunk_u1(input)};
        if (type.tag >= JR_TYPE_OBJECT)
            type.operand = jr_chunk_u2(input);
        input->failed |= type.tag > JR_TYPE_UNINITIALISED;
        jr_types_add(types, type);
    }
}

/* Reads as far as the next frame's offset, which counts from `base`. */
static void read_header(struct jr_frame_reader *reader, size_t base)
{
    if (reader->remaining == 0 || reader->input.failed) {
        reader->offset = SIZE_MAX;
        return;
    }
    reader->remaining--;
    reader->kind = jr_chunk_u1(&reader->input);
    reader->offset = base + (reader->kind < RESERVED ? (size_t)reader->kind % ONE_ON_STACK
                                                     : jr_chunk_u2(&reader->input));
}

void jr_frame_reader_start(struct jr_frame_reader *reader, struct jr_chunk table)
{
    reader->input = table;
    reader->remaining = table.size == 0 ? 0 : jr_chunk_u2(&reader->input);
    read_header(reader, 0);
}

void jr_frame_reader_next(struct jr_frame_reader *reader)
{
    struct jr_chunk *input = &reader->input;
    const size_t kind = reader->kind;
    const size_t local_count = jr_types_count(&reader->locals);
    jr_types_truncate(&reader->stack, 0);
    if (kind == FULL) {
        jr_types_truncate(&reader->locals, 0);
        read_types(input, jr_chunk_u2(input), &reader->locals);
        read_types(input, jr_chunk_u2(input), &reader->stack);
    } else if (kind >= SAME_EXTENDED) {
        read_types(input, kind - SAME_EXTENDED, &reader->locals);
    } else if (kind > ONE_ON_STACK_EXTENDED && SAME_EXTENDED - kind <= local_count) {
        jr_types_truncate(&reader->locals, local_count - (SAME_EXTENDED - kind));
    } else if (kind == ONE_ON_STACK_EXTENDED || (kind >= ONE_ON_STACK && kind < RESERVED)) {
        read_types(input, 1, &reader->stack);
    } else {
        input->failed |= kind >= RESERVED;
    }
    read_header(reader, reader->offset + 1);
}

static void write_types(struct jr_frame_writer *writer, const struct jr_types *types)
{
    for (size_t i = 0; i < jr_types_count(types); i++) {
        const struct jr_type type = jr_types_get(types, i);
        jr_buffer_u1(&writer->out, type.tag);
        if (type.tag == JR_TYPE_UNINITIALISED)
            jr_buffer_u4(&writer->new_offsets, writer->out.size);
        if (type.tag >= JR_TYPE_OBJECT)
            jr_buffer_u2(&writer->out, type.operand);
    }
}

static bool same_types(const struct jr_types *left, const struct jr_types *right)
{
    const size_t size = left->items.size;
    return size == right->items.size &&
           (size == 0 || memcmp(left->items.bytes, right->items.bytes, size) == 0);
}

void jr_frame_writer_add(struct jr_frame_writer *writer, size_t offset,
                         const struct jr_types *locals, const struct jr_types *stack)
{
    const size_t delta = writer->count == 0 ? offset : offset - writer->offset - 1;
    const size_t depth = jr_types_count(stack);
    if (writer->count == 0 || depth > 1 || !same_types(locals, &writer->locals)) {
        jr_buffer_u1(&writer->out, FULL);
        jr_buffer_u2(&writer->out, delta);
        jr_buffer_u2(&writer->out, jr_types_count(locals));
        write_types(writer, locals);
        jr_buffer_u2(&writer->out, depth);
        jr_types_truncate(&writer->locals, 0);
        jr_buffer_chunk(&writer->locals.items, jr_buffer_contents(&locals->items));
    } else if (delta < ONE_ON_STACK) {
        jr_buffer_u1(&writer->out, (depth == 0 ? SAME : ONE_ON_STACK) + delta);
    } else {
        jr_buffer_u1(&writer->out, depth == 0 ? SAME_EXTENDED : ONE_ON_STACK_EXTENDED);
        jr_buffer_u2(&writer->out, delta);
    }
    write_types(writer, stack);
    writer->offset = offset;
    writer->count++;
}

void jr_frame_writer_finish(struct jr_frame_writer *writer, const struct jr_code *code,
                            struct jr_buffer *out)
{
    struct jr_chunk positions = jr_buffer_contents(&writer->new_offsets);
    while (positions.size > 0) {
        const size_t position = jr_chunk_u4(&positions);
        struct jr_chunk rest = jr_buffer_contents(&writer->out);
        jr_chunk_take(&rest, position);
        jr_buffer_patch(&writer->out, position, 2,
                        jr_code_at(code, jr_chunk_u2(&rest))->new_target);
    }
    jr_buffer_u2(out, writer->count);
    jr_buffer_chunk(out, jr_buffer_contents(&writer->out));
}

bool jr_frame_reader_close(struct jr_frame_reader *reader)
{
    const bool whole = jr_buffer_close(&reader->locals.items);
    return jr_buffer_close(&reader->stack.items) && whole;
}

bool jr_frame_writer_close(struct jr_frame_writer *writer)
{
    bool whole = jr_buffer_close(&writer->out);
    whole &= jr_buffer_close(&writer->locals.items);
    return jr_buffer_close(&writer->new_offsets) && whole;
}
