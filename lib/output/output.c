#include "output/output.h"

#include "base/array.h"
#include "output/target.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    BUFFER_SIZE = 1 << 20
};

/* A thread writes, and perhaps compresses, one buffer while the caller fills the other. */
struct output {
    struct jr_output public;
    struct jr_target target;
    pthread_t writer;
    sem_t handed, written;
    const char *handed_bytes; /* NULL ends the writer */
    size_t handed_size;
    int write_errno;
    char buffers[2][BUFFER_SIZE];
};

static void *write_buffers(void *argument)
{
    struct output *output = argument;
    for (;;) {
        TEMP_FAILURE_RETRY(sem_wait(&output->handed));
        if (output->handed_bytes == NULL)
            return NULL;
        output->write_errno =
            jr_target_write(&output->target, output->handed_bytes, output->handed_size);
        sem_post(&output->written);
    }
}

static void hand_over(struct output *output, const char *bytes, size_t size)
{
    TEMP_FAILURE_RETRY(sem_wait(&output->written));
    if (output->write_errno != 0)
        jr_target_fail(&output->target, output->write_errno, output->public.error);
    output->handed_bytes = bytes;
    output->handed_size = jr_failed(output->public.error) ? 0 : size;
    sem_post(&output->handed);
}

struct jr_output *jr_output_open(const char *path, bool owner_only, struct jr_error *error)
{
    struct output *output = calloc(1, sizeof *output);
    if (output == NULL) {
        jr_fail_memory(error);
        return NULL;
    }
    if (jr_target_open(&output->target, path, owner_only, error)) {
        output->public = (struct jr_output){output->buffers[0], output->buffers[0] + BUFFER_SIZE,
                                            error, isatty(output->target.descriptor) == 1};
        sem_init(&output->handed, 0, 0);
        sem_init(&output->written, 0, 1);
        if (pthread_create(&output->writer, NULL, write_buffers, output) == 0)
            return &output->public;
        jr_fail_memory(error);
        jr_target_close(&output->target, error);
    }
    free(output);
    return NULL;
}

bool jr_output_close(struct jr_output *public)
{
    struct output *output = (struct output *)public;
    jr_output_flush(public);
    hand_over(output, NULL, 0);
    pthread_join(output->writer, NULL);
    const bool whole = jr_target_close(&output->target, public->error);
    free(output);
    return whole;
}

const char *jr_output_temporary_path(const struct jr_output *public)
{
    return ((const struct output *)public)->target.temporary;
}

void jr_output_flush(struct jr_output *public)
{
    struct output *output = (struct output *)public;
    const char *start = public->end - BUFFER_SIZE;
    hand_over(output, start, (size_t)(public->at - start));
    public->at = output->buffers[start == output->buffers[0]];
    public->end = public->at + BUFFER_SIZE;
}

void jr_output_write(struct jr_output *output, const void *bytes, size_t size)
{
    for (const char *next = bytes; size > 0;) {
        const size_t piece = JR_MIN(size, (size_t)JR_OUTPUT_MOST_RESERVED);
        output->at = mempcpy(jr_output_reserve(output, piece), next, piece);
        next += piece;
        size -= piece;
    }
}
