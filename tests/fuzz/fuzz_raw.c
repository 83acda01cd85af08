/* Raw directories. An input is the files of one or two JVMs, between separators. */
#include "format/raw.h"
#include "tests/fuzz/consume.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    LARGEST_PADDED_BLOCK = 1 << 16
};

/* The zeros that end each block are left out of the input, so that mutations count. */
static void write_padded(const char *path, struct fuzz_file file)
{
    jr_bytes padded = {0};
    for (size_t at = 0, size = 0; at < file.size; at += size) {
        const uint8_t *block = file.bytes + at;
        const uint8_t *next = memmem(block + 1, file.size - at - 1, JR_BLOCK_MAGIC, JR_MAGIC_SIZE);
        size = next != NULL ? (size_t)(next - block) : file.size - at;
        struct jr_raw_block header = {0};
        memcpy(&header, block, JR_MIN(size, sizeof header));
        const size_t room = header.size >= size && header.size <= LARGEST_PADDED_BLOCK
                                ? header.size
                                : (size / JR_BLOCK_ALIGNMENT + 1) * JR_BLOCK_ALIGNMENT;
        const size_t end = padded.count + room;
        if (!jr_bytes_append(&padded, block, size) || !JR_EXTEND(padded, end))
            abort();
    }
    fuzz_write(path, padded.items, padded.count);
    free(padded.items);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char *const directories[] = {"raw/1", "raw/2"};
    static const char *const names[] = {"status",   "names",    "counts",   "stream-0",
                                        "stream-1", "stream-2", "stream-3", "streams"};
    (void)mkdir("raw", 0700);
    struct fuzz_file rest = {bytes, size};
    for (size_t jvm = 0; jvm < JR_COUNT(directories); jvm++) {
        (void)mkdir(directories[jvm], 0700);
        for (size_t i = 0; i < JR_COUNT(names); i++) {
            char path[64];
            (void)snprintf(path, sizeof path, "%s/%s" JR_RAW_SUFFIX, directories[jvm], names[i]);
            const struct fuzz_file file = fuzz_next_file(&rest);
            if (file.size > 0)
                write_padded(path, file);
            else
                (void)remove(path);
        }
        /* It stays unless it is empty. */
        (void)remove(directories[jvm]);
    }
    fuzz_consume("raw", bytes, size);
    return 0;
}
