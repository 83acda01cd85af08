/* Raw directories. An input is the status, names and stream files, between separators. */
#include "format/raw.h"
#include "tests/fuzz/consume.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char *const paths[] = {"raw/status.raw",   "raw/names.raw",    "raw/stream-0.raw",
                                        "raw/stream-1.raw", "raw/stream-2.raw", "raw/stream-3.raw"};
    (void)mkdir("raw", 0700);
    struct fuzz_file rest = {bytes, size};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        const struct fuzz_file file = fuzz_next_file(&rest);
        /* The zeros that end each file are left out of the input, so that mutations count. */
        const size_t padded = (file.size / JR_BLOCK_ALIGNMENT + 1) * JR_BLOCK_ALIGNMENT;
        uint8_t *zeros = calloc(padded, 1);
        fuzz_write(paths[i], memcpy(zeros, file.bytes, file.size), padded);
        free(zeros);
    }
    fuzz_consume("raw", bytes, size);
    return 0;
}
