/* Raw directories. An input is the status, names and stream files, between separators. */
#include "format/raw.h"
#include "tests/fuzz/consume.h"

#include <stdlib.h>
#include <sys/stat.h>

static const char separator[] = "<next file>";

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char *const paths[] = {"raw/status.raw",   "raw/names.raw",    "raw/stream-0.raw",
                                        "raw/stream-1.raw", "raw/stream-2.raw", "raw/stream-3.raw"};
    (void)mkdir("raw", 0700);
    const uint8_t *at = bytes;
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        const size_t left = (size_t)(bytes + size - at);
        const uint8_t *end = memmem(at, left, separator, strlen(separator));
        const size_t length = end != NULL ? (size_t)(end - at) : left;
        /* The zeros that end each file are left out of the input, so that mutations count. */
        const size_t padded = (length / JR_BLOCK_ALIGNMENT + 1) * JR_BLOCK_ALIGNMENT;
        uint8_t *file = calloc(padded, 1);
        fuzz_write(paths[i], memcpy(file, at, length), padded);
        free(file);
        at += length + (end != NULL ? strlen(separator) : 0);
    }
    fuzz_consume("raw", bytes, size);
    return 0;
}
