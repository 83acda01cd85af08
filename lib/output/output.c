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
    struct jr_output_target target;
    pthread_t writer;
    sem_t handed, written;
    const char *handed_bytes; /* NULL ends the writer */
    size_t handed_size;
    int write_errno;
    char buffers[2][BUFFER_SIZE];
};

static void *write_buffers(void *argument)
{
    struct output *self = argument;
    for (;;) {
        TEMP_FAILURE_RETRY(sem_wait(&self->handed));
        if (self->handed_bytes == NULL)
            return NULL;
        self->write_errno = jr_target_write(&self->target, self->handed_bytes, self->handed_size);
        sem_post(&self->written);
    }
}

static void hand_over(struct output *self, const char *bytes, size_t size)
{
    TEMP_FAILURE_RETRY(sem_wait(&self->written));
    if (self->write_errno != 0)
        jr_target_fail(&self->target, self->write_errno, self->public.error);
    self->handed_bytes = bytes;
    self->handed_size = jr_failed(self->public.error) ? 0 : size;
    sem_post(&self->handed);
}

struct jr_output *jr_output_open(const char *path, bool owner_only, struct jr_error *error)
{
    struct output *self = calloc(1, sizeof *self);
    if (self == NULL) {
        jr_fail_memory(error);
        return NULL;
    }
    if (jr_target_open(&self->target, path, owner_only, error)) {
        self->public = (struct jr_output){self->buffers[0], self->buffers[0] + BUFFER_SIZE, error,
                                          isatty(self->target.descriptor) == 1};
        sem_init(&self->handed, 0, 0);
        sem_init(&self->written, 0, 1);
        if (pthread_create(&self->writer, NULL, write_buffers, self) == 0)
            return &self->public;
        jr_fail_memory(error);
        jr_target_close(&self->target, error);
    }
    free(self);
    return NULL;
}

void jr_output_restrict(struct jr_output *output, const char *input)
{
    jr_target_restrict(&((struct output *)output)->target, input);
}

bool jr_output_close(struct jr_output *output)
{
    struct output *self = (struct output *)output;
    jr_output_flush(output);
    hand_over(self, NULL, 0);
    pthread_join(self->writer, NULL);
    const bool whole = jr_target_close(&self->target, output->error);
    free(self);
    return whole;
}

const char *jr_output_temporary_path(const struct jr_output *output)
{
    return ((const struct output *)output)->target.temporary;
}

void jr_output_flush(struct jr_output *output)
{
    struct output *self = (struct output *)output;
    const char *start = output->end - BUFFER_SIZE;
    hand_over(self, start, (size_t)(output->at - start));
    output->at = self->buffers[start == self->buffers[0]];
    output->end = output->at + BUFFER_SIZE;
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
