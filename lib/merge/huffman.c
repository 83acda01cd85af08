#include "merge/huffman.h"

#include "base/array.h"

#include <stdlib.h>
#include <string.h>

enum {
    END_OF_BLOCK = 256,
    SYMBOLS = 257,
    /* Four codes, and what is left of a byte, then fit one word. */
    LONGEST_CODE = 14,
};

struct code {
    uint32_t bits, length;
};

struct bit_writer {
    uint8_t *at;
    uint64_t bits;
    uint32_t count;
};

static inline void add(struct bit_writer *writer, struct code code)
{
    writer->bits |= (uint64_t)code.bits << writer->count;
    writer->count += code.length;
}

/* Leaves fewer than 8 bits waiting. */
static inline void flush(struct bit_writer *writer)
{
    memcpy(writer->at, &writer->bits, sizeof writer->bits);
    writer->at += writer->count / 8;
    writer->bits >>= writer->count & ~7U;
    writer->count %= 8;
}

static void put(struct bit_writer *writer, uint32_t bits, uint32_t length)
{
    add(writer, (struct code){bits, length});
    flush(writer);
}

/* Four tables, so that a run of one value does not wait on one counter. */
static void count_symbols(const uint8_t *bytes, size_t size, uint32_t *counts)
{
    uint32_t partial[4][SYMBOLS] = {{[END_OF_BLOCK] = 1}};
    size_t i = 0;
    for (; i + 4 <= size; i += 4) {
        partial[0][bytes[i]]++;
        partial[1][bytes[i + 1]]++;
        partial[2][bytes[i + 2]]++;
        partial[3][bytes[i + 3]]++;
    }
    for (; i < size; i++)
        partial[0][bytes[i]]++;
    for (size_t symbol = 0; symbol < SYMBOLS; symbol++)
        counts[symbol] =
            partial[0][symbol] + partial[1][symbol] + partial[2][symbol] + partial[3][symbol];
}

struct node {
    uint32_t weight;
    uint16_t symbol, parent;
};

static int compare_nodes(const void *a, const void *b)
{
    const struct node *first = a;
    const struct node *second = b;
    const int order = jr_compare(first->weight, second->weight);
    return order != 0 ? order : jr_compare(first->symbol, second->symbol);
}

/* Huffman's algorithm, with no weight under `least`. Returns the longest length. */
static uint32_t find_lengths(const uint32_t *counts, uint32_t least, struct code *codes)
{
    struct node nodes[2 * SYMBOLS];
    size_t leaves = 0;
    for (size_t symbol = 0; symbol < SYMBOLS; symbol++)
        if (counts[symbol] > 0)
            nodes[leaves++] = (struct node){JR_MAX(counts[symbol], least), (uint16_t)symbol, 0};
    qsort(nodes, leaves, sizeof *nodes, compare_nodes);

    /* Inner nodes are made in order of weight, so the lightest node heads one of two queues. */
    size_t made = leaves;
    for (size_t leaf = 0, inner = leaves; made + 1 < 2 * leaves; made++) {
        nodes[made] = (struct node){0};
        for (size_t child = 0; child < 2; child++) {
            const bool takes_leaf =
                leaf < leaves && (inner == made || nodes[leaf].weight <= nodes[inner].weight);
            struct node *lightest = &nodes[takes_leaf ? leaf++ : inner++];
            lightest->parent = (uint16_t)made;
            nodes[made].weight += lightest->weight;
        }
    }

    uint32_t depths[2 * SYMBOLS] = {0};
    uint32_t longest = 0;
    for (size_t i = made; i > 1; i--)
        depths[i - 2] = depths[nodes[i - 2].parent] + 1;
    for (size_t i = 0; i < leaves; i++) {
        codes[nodes[i].symbol].length = depths[i];
        longest = JR_MAX(longest, depths[i]);
    }
    return longest;
}

/* Deflate packs a code from its highest bit, and all else from the lowest. */
static uint32_t reversed(uint32_t bits, uint32_t length)
{
    uint32_t result = 0;
    for (uint32_t i = 0; i < length; i++)
        result = result << 1 | (bits >> i & 1);
    return result;
}

static void find_codes(const uint8_t *bytes, size_t size, struct code *codes)
{
    uint32_t counts[SYMBOLS];
    count_symbols(bytes, size, counts);
    /* Making rare symbols weigh more shortens the longest codes. */
    uint32_t least = (uint32_t)(size >> (LONGEST_CODE - 1)) + 1;
    while (find_lengths(counts, least, codes) > LONGEST_CODE)
        least *= 2;

    /* The lengths decide the codes: they count up by length, and then by symbol. */
    uint32_t next = 0;
    for (uint32_t length = 1; length <= LONGEST_CODE; length++, next *= 2)
        for (size_t symbol = 0; symbol < SYMBOLS; symbol++)
            if (codes[symbol].length == length)
                codes[symbol].bits = reversed(next++, length);
}

/* The code lengths are themselves coded. Here each takes four bits, and none is run-length coded.
 */
static void put_header(struct bit_writer *writer, const struct code *codes)
{
    enum {
        DYNAMIC_CODES = 2,
        REPEAT_SYMBOLS = 3, /* which come first */
        LENGTH_SYMBOLS = 19,
        LENGTH_BITS = 4,
    };
    put(writer, 0, 1); /* not the last block */
    put(writer, DYNAMIC_CODES, 2);
    put(writer, 0, 5); /* the fewest symbols, 257 */
    put(writer, 0, 5); /* the fewest distances, one */
    put(writer, LENGTH_SYMBOLS - 4, 4);
    for (size_t i = 0; i < LENGTH_SYMBOLS; i++)
        put(writer, i < REPEAT_SYMBOLS ? 0 : LENGTH_BITS, 3);
    for (size_t symbol = 0; symbol < SYMBOLS; symbol++)
        put(writer, reversed(codes[symbol].length, LENGTH_BITS), LENGTH_BITS);
    put(writer, 0, LENGTH_BITS); /* that distance is never used */
}

/* An empty stored block brings the stream to the start of a byte. */
static uint8_t *align(struct bit_writer writer)
{
    put(&writer, 0, 3);
    put(&writer, 0, (8 - writer.count) % 8);
    put(&writer, 0xffff0000, 32);
    return writer.at;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the writer stores through it */
uint8_t *jr_huffman_put(uint8_t *out, const uint8_t *bytes, size_t size)
{
    struct code codes[SYMBOLS] = {0};
    find_codes(bytes, size, codes);
    struct bit_writer start = {.at = out};
    put_header(&start, codes);

    /* A copy whose address goes nowhere stays in registers. */
    struct bit_writer writer = start;
    size_t i = 0;
    for (; i + 4 <= size; i += 4) {
        add(&writer, codes[bytes[i]]);
        add(&writer, codes[bytes[i + 1]]);
        add(&writer, codes[bytes[i + 2]]);
        add(&writer, codes[bytes[i + 3]]);
        flush(&writer);
    }
    for (; i < size; i++)
        add(&writer, codes[bytes[i]]);
    add(&writer, codes[END_OF_BLOCK]);
    flush(&writer);
    return align(writer);
}
