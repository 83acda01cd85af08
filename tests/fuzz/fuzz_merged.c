/* Merged files. Most mutations are made inside a section, which is then sealed again. */
#include "base/array.h"
#include "format/merged.h"
#include "tests/fuzz/consume.h"

#include <string.h>
#include <zlib.h>

enum {
    LARGEST = 1 << 16,
    MOST_SECTIONS = 64
};

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed);

/* Returns the offset of a section that has a payload, or zero. */
static size_t choose_section(const uint8_t *bytes, size_t size, unsigned seed)
{
    size_t offsets[MOST_SECTIONS];
    size_t count = 0;
    struct jr_section header;
    const size_t version = offsetof(struct jr_merged_header, version);
    const bool has_features = size > version && bytes[version] > 1;
    for (size_t at = sizeof(struct jr_merged_header) +
                     (has_features ? sizeof(struct jr_merged_features) : 0);
         at + sizeof header <= size && count < MOST_SECTIONS;
         at += sizeof header + header.stored_size) {
        memcpy(&header, bytes + at, sizeof header);
        if (header.stored_size > 0 && header.stored_size <= size - at - sizeof header)
            offsets[count++] = at;
    }
    return count == 0 ? 0 : offsets[seed % count];
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed)
{
    static uint8_t plain[LARGEST];
    static uint8_t stored[LARGEST];
    const size_t at = seed % 16 == 0 ? 0 : choose_section(bytes, size, seed / 256);
    struct jr_section header;
    uLongf plain_size = LARGEST;
    uLongf stored_size = LARGEST;
    if (at == 0 || memcpy(&header, bytes + at, sizeof header) == NULL ||
        uncompress(plain, &plain_size, bytes + at + sizeof header, header.stored_size) != Z_OK)
        return LLVMFuzzerMutate(bytes, size, most);
    if (seed % 16 == 1)
        LLVMFuzzerMutate((uint8_t *)&header.kind, sizeof header.kind, sizeof header.kind);
    else if (seed % 16 == 2)
        LLVMFuzzerMutate((uint8_t *)(seed & 16 ? &header.start : &header.end), sizeof header.end,
                         sizeof header.end);
    else
        plain_size = JR_MAX(LLVMFuzzerMutate(plain, plain_size, plain_size + (seed & 16 ? 0 : 32)),
                            seed & 16 ? plain_size : 1);

    const size_t rest = at + sizeof header + header.stored_size;
    if (compress2(stored, &stored_size, plain, plain_size, 1) != Z_OK ||
        size - header.stored_size + stored_size > most)
        return size;
    memmove(bytes + at + sizeof header + stored_size, bytes + rest, size - rest);
    size = size - header.stored_size + stored_size;
    header.size = (uint32_t)plain_size;
    header.stored_size = (uint32_t)stored_size;
    header.payload_crc = (uint32_t)crc32_z(0, stored, stored_size);
    header.crc = (uint32_t)crc32_z(0, (const Bytef *)&header, offsetof(struct jr_section, crc));
    memcpy(mempcpy(bytes + at, &header, sizeof header), stored, stored_size);
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fuzz_write("input.rst", bytes, size);
    fuzz_consume("input.rst", bytes, size);
    return 0;
}
