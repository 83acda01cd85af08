#include "classfile/bytes.h"

#include <stdlib.h>

enum {
    FIRST_CAPACITY = 256
};

static bool reserve(struct jr_buffer *buffer, size_t size)
{
    if (size <= buffer->capacity - buffer->size)
        return true;
    const size_t capacity = 2 * buffer->capacity + size + FIRST_CAPACITY;
    uint8_t *bytes = realloc(buffer->bytes, capacity);
    if (bytes == NULL) {
        buffer->failed = true;
        return false;
    }
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return true;
}

void jr_buffer_append(struct jr_buffer *buffer, const void *bytes, size_t size)
{
    if (size > 0 && reserve(buffer, size)) {
        memcpy(buffer->bytes + buffer->size, bytes, size);
        buffer->size += size;
    }
}

void jr_buffer_chunk(struct jr_buffer *buffer, struct jr_chunk chunk)
{
    jr_buffer_append(buffer, chunk.bytes, chunk.size);
}

void jr_buffer_patch(struct jr_buffer *buffer, size_t position, size_t width, size_t value)
{
    if (buffer->failed)
        return;
    for (size_t i = 0; i < width; i++)
        buffer->bytes[position + i] = (uint8_t)(value >> (8 * (width - 1 - i)));
}

static void append_number(struct jr_buffer *buffer, size_t width, size_t value)
{
    if (reserve(buffer, width)) {
        jr_buffer_patch(buffer, buffer->size, width, value);
        buffer->size += width;
    }
}

void jr_buffer_u1(struct jr_buffer *buffer, size_t value)
{
    append_number(buffer, 1, value);
}

void jr_buffer_u2(struct jr_buffer *buffer, size_t value)
{
    append_number(buffer, 2, value);
}

void jr_buffer_u4(struct jr_buffer *buffer, size_t value)
{
    append_number(buffer, 4, value);
}

size_t jr_buffer_begin_attribute(struct jr_buffer *buffer, uint16_t name)
{
    jr_buffer_u2(buffer, name);
    jr_buffer_u4(buffer, 0);
    return buffer->size;
}

void jr_buffer_end_attribute(struct jr_buffer *buffer, size_t mark)
{
    jr_buffer_patch(buffer, mark - 4, 4, buffer->size - mark);
}

bool jr_buffer_close(struct jr_buffer *buffer)
{
    free(buffer->bytes);
    return !buffer->failed;
}
