/*
 * A deflate block (RFC 1951) that codes each byte alone, with no search for repeats. The time
 * deltas of calls are noise: this packs them as well as libdeflate does, several times faster,
 * and libdeflate has no such mode.
 */
#ifndef JR_MERGE_HUFFMAN_H
#define JR_MERGE_HUFFMAN_H

#include <stddef.h>
#include <stdint.h>

static inline size_t jr_huffman_bound(size_t size)
{
    return 256 + 2 * size;
}

/*
 * Needs at least one byte, and room for jr_huffman_bound. Returns the end of what it wrote, where
 * more blocks must follow.
 */
uint8_t *jr_huffman_put(uint8_t *out, const uint8_t *bytes, size_t size);

#endif
