/* Big-endian reading and writing. A failure sticks, so callers check once, at the end. */
#ifndef JR_CLASSFILE_BYTES_H
#define JR_CLASSFILE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Bytes that are still to be read. Reading past their end yields zeros, and sets `failed`. */
struct jr_slice {
    const uint8_t *bytes;
    size_t size;
    bool failed;
};

struct jr_sink {
    uint8_t *bytes;
    size_t size;
    size_t capacity;
    bool failed; /* memory ran out */
};

static inline struct jr_slice jr_slice_of(const char *text)
{
    return (struct jr_slice){.bytes = (const uint8_t *)text, .size = strlen(text)};
}

static inline bool jr_slice_equals(struct jr_slice slice, const char *text)
{
    return slice.size == strlen(text) && memcmp(slice.bytes, text, slice.size) == 0;
}

static inline struct jr_slice jr_slice_take(struct jr_slice *slice, size_t size)
{
    if (size > slice->size) {
        slice->size = 0;
        slice->failed = true;
        return *slice;
    }
    const struct jr_slice taken = {.bytes = slice->bytes, .size = size};
    if (size > 0) /* an empty slice may point nowhere */
        slice->bytes += size;
    slice->size -= size;
    return taken;
}

static inline uint8_t jr_slice_u1(struct jr_slice *slice)
{
    const struct jr_slice taken = jr_slice_take(slice, 1);
    return taken.failed ? 0 : taken.bytes[0];
}

static inline uint16_t jr_slice_u2(struct jr_slice *slice)
{
    const struct jr_slice taken = jr_slice_take(slice, 2);
    return taken.failed ? 0 : (uint16_t)(taken.bytes[0] << 8 | taken.bytes[1]);
}

static inline uint32_t jr_slice_u4(struct jr_slice *slice)
{
    const uint32_t high = jr_slice_u2(slice);
    return high << 16 | jr_slice_u2(slice);
}

/* What `start` held that `rest`, a later state of it, no longer does. */
static inline struct jr_slice jr_slice_until(struct jr_slice start, struct jr_slice rest)
{
    return jr_slice_take(&start, (size_t)(rest.bytes - start.bytes));
}

static inline struct jr_slice jr_sink_contents(const struct jr_sink *sink)
{
    return (struct jr_slice){.bytes = sink->bytes, .size = sink->size};
}

void jr_sink_append(struct jr_sink *sink, const void *bytes, size_t size);
void jr_sink_slice(struct jr_sink *sink, struct jr_slice slice);
void jr_sink_u1(struct jr_sink *sink, size_t value);
void jr_sink_u2(struct jr_sink *sink, size_t value);
void jr_sink_u4(struct jr_sink *sink, size_t value);

/* Overwrites `width` bytes that were written earlier. */
void jr_sink_patch(struct jr_sink *sink, size_t position, size_t width, size_t value);

/* Starts an attribute, and returns the mark with which jr_sink_end_attribute sets its length. */
size_t jr_sink_begin_attribute(struct jr_sink *sink, uint16_t name);
void jr_sink_end_attribute(struct jr_sink *sink, size_t mark);

/* Frees the sink, and returns whether it held all that was written. */
bool jr_sink_close(struct jr_sink *sink);

#endif
