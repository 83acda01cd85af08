/* What the trace fuzzers do with an input. */
#ifndef JR_TESTS_FUZZ_CONSUME_H
#define JR_TESTS_FUZZ_CONSUME_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* Writes a file in the working directory, or aborts. */
void fuzz_write(const char *path, const void *bytes, size_t size);

struct fuzz_file {
    const uint8_t *bytes;
    size_t size;
};

/* Takes the bytes up to a separator from an input that stands for several files. */
struct fuzz_file fuzz_next_file(struct fuzz_file *rest);

/* Reads a trace into one output, with one filter; the input's checksum chooses them. */
void fuzz_consume(const char *path, const uint8_t *bytes, size_t size);

#endif
