#include "classfile/bytes.h"

#include <stdlib.h>

enum {
    FIRST_CAPACITY = 256
};

static bool reserve(struct jr_sink *sink, size_t size)
{
    if (size <= sink->capacity - sink->size)
        return true;
    const size_t capacity = 2 * sink->capacity + size + FIRST_CAPACITY;
    uint8_t *bytes = realloc(sink->bytes, capacity);
    if (bytes == NULL) {
        sink->failed = true;
        return false;
    }
    sink->bytes = bytes;
    sink->capacity = capacity;
    return true;
}

void jr_sink_append(struct jr_sink *sink, const void *bytes, size_t size)
{
    if (size > 0 && reserve(sink, size)) {
        memcpy(sink->bytes + sink->size, bytes, size);
        sink->size += size;
    }
}

void jr_sink_slice(struct jr_sink *sink, struct jr_slice slice)
{
    jr_sink_append(sink, slice.bytes, slice.size);
}

void jr_sink_patch(struct jr_sink *sink, size_t position, size_t width, size_t value)
{
    if (sink->failed)
        return;
    for (size_t i = 0; i < width; i++)
        sink->bytes[position + i] = (uint8_t)(value >> (8 * (width - 1 - i)));
}

static void append_number(struct jr_sink *sink, size_t width, size_t value)
{
    if (reserve(sink, width)) {
        jr_sink_patch(sink, sink->size, width, value);
        sink->size += width;
    }
}

void jr_sink_u1(struct jr_sink *sink, size_t value)
{
    append_number(sink, 1, value);
}

void jr_sink_u2(struct jr_sink *sink, size_t value)
{
    append_number(sink, 2, value);
}

void jr_sink_u4(struct jr_sink *sink, size_t value)
{
    append_number(sink, 4, value);
}

size_t jr_sink_begin_attribute(struct jr_sink *sink, uint16_t name)
{
    jr_sink_u2(sink, name);
    jr_sink_u4(sink, 0);
    return sink->size;
}

void jr_sink_end_attribute(struct jr_sink *sink, size_t mark)
{
    jr_sink_patch(sink, mark - 4, 4, sink->size - mark);
}

bool jr_sink_close(struct jr_sink *sink)
{
    free(sink->bytes);
    return !sink->failed;
}
