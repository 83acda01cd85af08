#include "stages/prefetch.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    RING_SIZE = 4
};

struct parcel {
    struct jr_slice slice;
    bool is_end;
    bool damaged; /* once set, the source's damage no longer changes */
};

struct jr_prefetch {
    struct jr_slice_source *source;
    pthread_t worker;
    sem_t filled, emptied;
    atomic_bool stopping;
    struct jr_error error; /* the worker's, until it has sent the end */
    struct parcel ring[RING_SIZE];
    size_t taken;
    bool ended;
};

static void *fill(void *argument)
{
    struct jr_prefetch *prefetch = argument;
    struct jr_slice_source *source = prefetch->source;
    for (size_t made = 0;; made++) {
        TEMP_FAILURE_RETRY(sem_wait(&prefetch->emptied));
        if (prefetch->stopping)
            return NULL;
        struct parcel *parcel = &prefetch->ring[made % RING_SIZE];
        jr_slice_clear(&parcel->slice);
        const bool is_end =
            !source->next(source, &parcel->slice, &prefetch->error) || jr_failed(&prefetch->error);
        parcel->is_end = is_end;
        parcel->damaged = jr_failed(&source->damage);
        sem_post(&prefetch->filled);
        if (is_end)
            return NULL;
    }
}

struct jr_prefetch *jr_prefetch_start(struct jr_slice_source *source, struct jr_error *error)
{
    struct jr_prefetch *prefetch = calloc(1, sizeof *prefetch);
    if (prefetch != NULL) {
        prefetch->source = source;
        sem_init(&prefetch->filled, 0, 0);
        sem_init(&prefetch->emptied, 0, RING_SIZE - 1);
        if (pthread_create(&prefetch->worker, NULL, fill, prefetch) == 0)
            return prefetch;
    }
    free(prefetch);
    jr_fail_memory(error);
    return NULL;
}

struct jr_slice *jr_prefetch_next(struct jr_prefetch *prefetch, struct jr_error *damage,
                                  struct jr_error *error)
{
    if (prefetch->ended)
        return NULL;
    sem_post(&prefetch->emptied);
    TEMP_FAILURE_RETRY(sem_wait(&prefetch->filled));
    struct parcel *parcel = &prefetch->ring[prefetch->taken++ % RING_SIZE];
    if (parcel->damaged)
        jr_pass_on(damage, &prefetch->source->damage);
    prefetch->ended = parcel->is_end;
    if (parcel->is_end)
        jr_pass_on(error, &prefetch->error);
    return parcel->is_end ? NULL : &parcel->slice;
}

void jr_prefetch_stop(struct jr_prefetch *prefetch)
{
    if (prefetch == NULL)
        return;
    prefetch->stopping = true;
    sem_post(&prefetch->emptied);
    pthread_join(prefetch->worker, NULL);
    for (size_t i = 0; i < RING_SIZE; i++)
        jr_slice_free(&prefetch->ring[i].slice);
    free(prefetch);
}
