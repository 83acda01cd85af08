/* Trace files of 2006. An input is one JVM's files, between separators. */
#include "tests/fuzz/consume.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static const char separator[] = "<next file>";

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char *const paths[] = {"old/rastro-7-7.rst", "old/rastro-7-1234.rst",
                                        "old/rastro-7-8.rst", "old/rastro-7-4321.rst"};
    (void)mkdir("old", 0700);
    const uint8_t *at = bytes;
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        const size_t left = (size_t)(bytes + size - at);
        const uint8_t *end = memmem(at, left, separator, strlen(separator));
        const size_t length = end != NULL ? (size_t)(end - at) : left;
        if (length > 0)
            fuzz_write(paths[i], at, length);
        else
            (void)remove(paths[i]);
        at += length + (end != NULL ? strlen(separator) : 0);
    }
    fuzz_consume("old", bytes, size);
    return 0;
}
