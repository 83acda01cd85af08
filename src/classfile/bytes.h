/* Big-endian reading and writing. A failure sticks, so callers check once, at the end. */
#ifndef JR_CLASSFILE_BYTES_H
#define JR_CLASSFILE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Bytes that are still to be read. Reading past their end yields zeros, and sets `failed`. */
struct jr_chunk {
    const uint8_t *bytes;
    size_t size;
    bool failed;
};

struct jr_buffer {
    uint8_t *bytes;
    size_t size;
    size_t capacity;
    bool failed; /* memory ran out */
};

static inline struct jr_chunk jr_chunk_of(const char *text)
{
    return (struct jr_chunk){.bytes = (const uint8_t *)text, .size = strlen(text)};
}

static inline bool jr_chunk_equals(struct jr_chunk chunk, const char *text)
{
    return chunk.size == strlen(text) && memcmp(chunk.bytes, text, chunk.size) == 0;
}

static inline bool jr_chunk_starts_with(struct jr_chunk chunk, const char *text)
{
    return chunk.size >= strlen(text) && memcmp(chunk.bytes, text, strlen(text)) == 0;
}

static inline struct jr_chunk jr_chunk_take(struct jr_chunk *chunk, size_t size)
{
    if (size > chunk->size) {
        chunk->size = 0;
        chunk->failed = true;
        return *chunk;
    }
    const struct jr_chunk taken = {.bytes = chunk->bytes, .size = size};
    if (size > 0) /* an empty chunk may point nowhere */
        chunk->bytes += size;
    chunk->size -= size;
    return taken;
}

static inline uint8_t jr_chunk_u1(struct jr_chunk *chunk)
{
    const struct jr_chunk taken = jr_chunk_take(chunk, 1);
    return taken.failed ? 0 : taken.bytes[0];
}

static inline uint16_t jr_chunk_u2(struct jr_chunk *chunk)
{
    const struct jr_chunk taken = jr_chunk_take(chunk, 2);
    return taken.failed ? 0 : (uint16_t)(taken.bytes[0] << 8 | taken.bytes[1]);
}

static inline uint32_t jr_chunk_u4(struct jr_chunk *chunk)
{
    const uint32_t high = jr_chunk_u2(chunk);
    return high << 16 | jr_chunk_u2(chunk);
}

/* What `start` held that `rest`, a later state of it, no longer does. */
static inline struct jr_chunk jr_chunk_until(struct jr_chunk start, struct jr_chunk rest)
{
    return jr_chunk_take(&start, (size_t)(rest.bytes - start.bytes));
}

static inline struct jr_chunk jr_buffer_contents(const struct jr_buffer *buffer)
{
    return (struct jr_chunk){.bytes = buffer->bytes, .size = buffer->size};
}

void jr_buffer_append(struct jr_buffer *buffer, const void *bytes, size_t size);
void jr_buffer_chunk(struct jr_buffer *buffer, struct jr_chunk chunk);
void jr_buffer_u1(struct jr_buffer *buffer, size_t value);
void jr_buffer_u2(struct jr_buffer *buffer, size_t value);
void jr_buffer_u4(struct jr_buffer *buffer, size_t value);

/* Overwrites `width` bytes that were written earlier. */
void jr_buffer_patch(struct jr_buffer *buffer, size_t position, size_t width, size_t value);

/* Starts an attribute, and returns the mark with which jr_buffer_end_attribute sets its length. */
size_t jr_buffer_begin_attribute(struct jr_buffer *buffer, uint16_t name);
void jr_buffer_end_attribute(struct jr_buffer *buffer, size_t mark);

/* Frees the buffer, and returns whether it held all that was written. */
bool jr_buffer_close(struct jr_buffer *buffer);

#endif
