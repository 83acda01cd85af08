/* Buffered output to stdout, or to a file that appears whole or not at all. */
#ifndef JR_OUTPUT_OUTPUT_H
#define JR_OUTPUT_OUTPUT_H

#include "base/error.h"

#include <stddef.h>

/* The most that one jr_output_reserve may ask for. */
enum {
    JR_OUTPUT_MOST_RESERVED = 1 << 16
};

/* A failed write fails `error`, and what follows is discarded, so writers need not check. */
struct jr_output {
    char *at;
    char *end;
    struct jr_error *error;
    bool is_terminal;
};

/* A NULL or "-" path is stdout; one that ends in .gz is gzipped. */
struct jr_output *jr_output_open(const char *path, bool owner_only, struct jr_error *error);

/* Keeps the file from anyone who may not read all of `input`: a file, a directory, or "-". */
void jr_output_restrict(struct jr_output *output, const char *input);

/* Frees the output. The file appears only if its error has not failed. */
bool jr_output_close(struct jr_output *output);

/* The file being written, for a signal handler to remove; NULL if there is none. */
const char *jr_output_temporary_path(const struct jr_output *output);

void jr_output_flush(struct jr_output *output);
void jr_output_write(struct jr_output *output, const void *bytes, size_t size);

/* Room for `size` bytes: write there, then store the end in `output->at`. */
static inline char *jr_output_reserve(struct jr_output *output, size_t size)
{
    if (__builtin_expect((size_t)(output->end - output->at) < size, 0))
        jr_output_flush(output);
    return output->at;
}

#endif
