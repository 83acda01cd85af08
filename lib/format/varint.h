/* Unsigned LEB128, and bounded reading of encoded bytes. */
#ifndef JR_FORMAT_VARINT_H
#define JR_FORMAT_VARINT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files are read as they lie in memory");

enum {
    JR_MAX_VARINT = 10
};

static inline uint8_t *jr_put_varint(uint8_t *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

/* Reading past the end gives zeros and sets `failed`, so that callers can check once. */
struct jr_reader {
    const uint8_t *at;
    const uint8_t *end;
    bool failed;
};

static inline struct jr_reader jr_reader_of(const void *bytes, size_t size)
{
    const uint8_t *start = bytes;
    return (struct jr_reader){start, size == 0 ? start : start + size, false};
}

static inline uint64_t jr_get_varint(struct jr_reader *reader)
{
    if (__builtin_expect(reader->at < reader->end && *reader->at < 0x80, true))
        return *reader->at++;
    uint64_t value = 0;
    for (uint32_t shift = 0; shift < 64 && reader->at < reader->end; shift += 7) {
        const uint8_t byte = *reader->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    reader->failed = true;
    return 0;
}

/* Splits off the bytes whose count comes next. */
static inline struct jr_reader jr_get_counted(struct jr_reader *reader)
{
    uint64_t size = jr_get_varint(reader);
    if (size > (uint64_t)(reader->end - reader->at)) {
        reader->failed = true;
        size = 0;
    }
    const struct jr_reader bytes = jr_reader_of(reader->at, size);
    reader->at = bytes.end;
    return bytes;
}

static inline uint64_t jr_zigzag(int64_t value)
{
    return (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0);
}

static inline int64_t jr_unzigzag(uint64_t value)
{
    return (int64_t)(value >> 1 ^ (0 - (value & 1)));
}

#endif
