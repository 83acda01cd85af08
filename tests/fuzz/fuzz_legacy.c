/* Trace files of 2006. An input is one JVM's files, between separators. */
#include "tests/fuzz/consume.h"

#include <stdio.h>
#include <sys/stat.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char *const paths[] = {"old/rastro-7-7.rst", "old/rastro-7-1234.rst",
                                        "old/rastro-7-8.rst", "old/rastro-7-4321.rst"};
    (void)mkdir("old", 0700);
    struct fuzz_file rest = {bytes, size};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        const struct fuzz_file file = fuzz_next_file(&rest);
        if (file.size > 0)
            fuzz_write(paths[i], file.bytes, file.size);
        else
            (void)remove(paths[i]);
    }
    fuzz_consume("old", bytes, size);
    return 0;
}
