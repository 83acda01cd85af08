/* The layout of a merged file: a header, then catalogue, slices and checkpoints, index and end. */
#ifndef JR_FORMAT_MERGED_H
#define JR_FORMAT_MERGED_H

#include <stdint.h>

#define JR_MERGED_MAGIC "\x89JRASTR\n"
#define JR_SECTION_MARK UINT32_C(0x53524a8a)

/* Each `crc` is the CRC-32 of the bytes of its struct before it. */
struct jr_merged_header {
    char magic[8];
    uint32_t version;
    uint32_t crc;
};

/* Follows the header from version 2 on. */
struct jr_merged_features {
    uint32_t features;
    uint32_t crc;
};

enum jr_section_kind {
    /* Definitions. `start` and `end` are the trace's. An empty one is the last. */
    JR_SECTION_CATALOGUE = 1,
    JR_SECTION_SLICE,
    /* Slices that rebuild everything open at `start`: read after a seek or damage, else skipped. */
    JR_SECTION_CHECKPOINT,
    JR_SECTION_CHECKPOINT_REST,
    /* Everything open ends at `start`, where the input was damaged. No payload. */
    JR_SECTION_GAP,
    /* A jr_index_entry for each checkpoint. */
    JR_SECTION_INDEX,
    /* The file's last bytes. `start` is the offset of the index. No payload. */
    JR_SECTION_END,
};

/* Followed by `stored_size` bytes of a zlib stream. */
struct jr_section {
    uint32_t mark;
    uint32_t kind;
    uint64_t ordinal; /* from 0, so that a missing or repeated section shows */
    uint64_t start, end;
    uint32_t stored_size;
    uint32_t size;
    uint32_t payload_crc; /* of the stored bytes */
    uint32_t crc;
};

/* The offset counts from the first section after the catalogue. */
struct jr_index_entry {
    uint64_t time;
    uint64_t offset;
};

_Static_assert(sizeof(struct jr_merged_header) == 16, "part of the format");
_Static_assert(sizeof(struct jr_section) == 48, "part of the format");

#endif
