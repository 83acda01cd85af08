/* What the trace fuzzers do with an input. */
#ifndef JR_TESTS_FUZZ_CONSUME_H
#define JR_TESTS_FUZZ_CONSUME_H

#include "report/answer.h"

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

/* A trace, with all that any output needs. The output is thrown away. */
struct fuzz_reading {
    struct jr_trace_options source;
    struct jr_error error;
    struct jr_trace *trace;
    struct jr_selection selection;
    struct jr_query query;
    struct jr_output *output;
};

/* Close it even if this fails. */
bool fuzz_open(struct fuzz_reading *reading, const char *const *inputs, size_t input_count,
               const struct jr_filter *filter);
void fuzz_close(struct fuzz_reading *reading);

/* Any number chooses one. */
const struct jr_report *fuzz_report(uint64_t choice);

/* Reads a trace into one output, with one filter; the input's checksum chooses them. */
void fuzz_consume(const char *path, const uint8_t *bytes, size_t size);

#endif
