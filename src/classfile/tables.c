#include "classfile/tables.h"

#include "classfile/annotations.h"

/* What a type annotation inside Code can be on (JVMS 4.7.20). */
enum target {
    LOCAL_VARIABLE = 0x40,
    RESOURCE_VARIABLE = 0x41,
    EXCEPTION_PARAMETER = 0x42,
    FIRST_EXPRESSION = 0x43,
    FIRST_TYPE_ARGUMENT = 0x47,
    LAST_TYPE_ARGUMENT = 0x4b,
};

struct mover {
    const struct jr_code *code;
    size_t new_handlers;
    struct jr_chunk input;
    struct jr_buffer *out;
};

typedef void move_entry(struct mover *mover);

static void copy(struct mover *mover, size_t size)
{
    jr_buffer_chunk(mover->out, jr_chunk_take(&mover->input, size));
}

/* The entry probe belongs to the first line, and the parameters are in scope there. */
static size_t moved(const struct mover *mover, size_t offset)
{
    return offset == 0 ? 0 : jr_code_at(mover->code, offset)->new_start;
}

static void move_list(struct mover *mover, move_entry *move)
{
    size_t count = jr_chunk_u2(&mover->input);
    jr_buffer_u2(mover->out, count);
    for (; count > 0 && !mover->input.failed; count--)
        move(mover);
}

static void move_line(struct mover *mover)
{
    jr_buffer_u2(mover->out, moved(mover, jr_chunk_u2(&mover->input)));
    copy(mover, 2);
}

/* A range, and the two bytes that follow it. */
static void move_scope(struct mover *mover)
{
    const size_t start = jr_chunk_u2(&mover->input);
    const size_t end = start + jr_chunk_u2(&mover->input);
    jr_buffer_u2(mover->out, moved(mover, start));
    jr_buffer_u2(mover->out, moved(mover, end) - moved(mover, start));
    copy(mover, 2);
}

static void move_variable(struct mover *mover)
{
    move_scope(mover);
    copy(mover, 4);
}

static void move_target(struct mover *mover)
{
    const uint8_t target = jr_chunk_u1(&mover->input);
    jr_buffer_u1(mover->out, target);
    if (target == LOCAL_VARIABLE || target == RESOURCE_VARIABLE) {
        move_list(mover, move_scope);
    } else if (target == EXCEPTION_PARAMETER) {
        jr_buffer_u2(mover->out, jr_chunk_u2(&mover->input) + mover->new_handlers);
    } else if (target >= FIRST_EXPRESSION && target <= LAST_TYPE_ARGUMENT) {
        jr_buffer_u2(mover->out, jr_code_at(mover->code, jr_chunk_u2(&mover->input))->new_target);
        copy(mover, target >= FIRST_TYPE_ARGUMENT ? 1 : 0);
    } else {
        /* Some compilers put the targets of declarations here; those hold no offsets. */
        static const uint8_t sizes[] = {
            [0x00] = 1, [0x01] = 1, [0x10] = 2, [0x11] = 2, [0x12] = 2, [0x16] = 1, [0x17] = 2};
        copy(mover, target < sizeof sizes ? sizes[target] : SIZE_MAX);
    }
}

static void move_type_annotation(struct mover *mover)
{
    move_target(mover);
    const struct jr_chunk start = mover->input;
    const size_t path_length = jr_chunk_u1(&mover->input);
    jr_chunk_take(&mover->input, 2 * path_length);
    jr_annotation_skip(&mover->input);
    jr_buffer_chunk(mover->out, jr_chunk_until(start, mover->input));
}

static move_entry *mover_for(struct jr_chunk name)
{
    if (jr_chunk_equals(name, "LineNumberTable"))
        return move_line;
    if (jr_chunk_equals(name, "LocalVariableTable") ||
        jr_chunk_equals(name, "LocalVariableTypeTable"))
        return move_variable;
    if (jr_chunk_equals(name, "RuntimeVisibleTypeAnnotations") ||
        jr_chunk_equals(name, "RuntimeInvisibleTypeAnnotations"))
        return move_type_annotation;
    return NULL;
}

struct jr_chunk jr_tables_find_frames(const struct jr_code *code, const struct jr_pool *pool)
{
    struct jr_chunk input = code->attributes;
    for (size_t left = jr_chunk_u2(&input); left > 0 && !input.failed; left--) {
        const struct jr_attribute attribute = jr_pool_read_attribute(pool, &input);
        if (jr_chunk_equals(attribute.name, "StackMapTable"))
            return attribute.body;
    }
    return jr_chunk_of("");
}

bool jr_tables_write(const struct jr_code *code, const struct jr_pool *pool, size_t new_handlers,
                     struct jr_buffer *out, size_t *count)
{
    struct jr_chunk input = code->attributes;
    for (size_t left = jr_chunk_u2(&input); left > 0 && !input.failed; left--) {
        const struct jr_attribute attribute = jr_pool_read_attribute(pool, &input);
        move_entry *move = mover_for(attribute.name);
        if (move == NULL)
            continue;
        struct mover mover = {code, new_handlers, attribute.body, out};
        const size_t mark = jr_buffer_begin_attribute(out, attribute.name_index);
        move_list(&mover, move);
        jr_buffer_end_attribute(out, mark);
        input.failed |= mover.input.failed;
        ++*count;
    }
    return !input.failed;
}
