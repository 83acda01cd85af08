#include "agent/writer/store.h"

#include "agent/writer/clock.h"
#include "agent/writer/host.h"
#include "agent/writer/mapping.h"
#include "base/array.h"
#include "base/files.h"
#include "base/strings.h"
#include "format/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    RESERVE_DIVISOR = 4
};

struct path {
    char text[PATH_MAX + NAME_MAX];
};

static struct path path_of(const struct jr_store *store, const char *name)
{
    struct path path;
    (void)snprintf(path.text, sizeof path.text, "%s/%s", store->directory, name);
    return path;
}

int jr_store_open_file(const struct jr_store *store, const char *name, bool is_new)
{
    if (store->recorder != NULL)
        return jr_recorder_open(store->recorder, name, is_new);
    return open(path_of(store, name).text,
                O_RDWR | O_CLOEXEC | O_NOFOLLOW | (is_new ? O_CREAT | O_EXCL : 0), 0600);
}

void jr_store_sign(struct jr_raw_identity *identity, uint64_t uid, size_t size, const char *magic)
{
    identity->version = JR_FORMAT_VERSION;
    identity->header_size = (uint32_t)size;
    identity->uid = uid;
    atomic_thread_fence(memory_order_release);
    memcpy(identity->magic, magic, JR_MAGIC_SIZE);
}

/* An old kernel has no getrandom, and the time of day in nanoseconds is nearly as unique. */
static uint64_t random_id(void)
{
    uint64_t id = 0;
    return getrandom(&id, sizeof id, GRND_NONBLOCK) == sizeof id ? id : jr_clock_ns(CLOCK_REALTIME);
}

static bool make_parents(const char *out)
{
    char *path = strdup(out);
    if (path == NULL)
        return false;
    for (char *slash = path; (slash = strchr(slash + 1, '/')) != NULL; *slash = '/') {
        *slash = '\0';
        (void)mkdir(path, 0700);
    }
    free(path);
    return mkdir(out, 0700) == 0 || errno == EEXIST;
}

/* The path is absolute, since native code may change the working directory. */
static bool make_directory(struct jr_store *store, const char *out)
{
    char parent[PATH_MAX];
    if (!make_parents(out) || realpath(out, parent) == NULL)
        return false;
    struct jr_host_text host = jr_host_name();
    store->directory = jr_sprintf("%s/%s-%d-%08" PRIx32, parent, jr_replace(host.text, '/', '_'),
                                  getpid(), (uint32_t)store->uid);
    return store->directory != NULL && mkdir(store->directory, 0700) == 0;
}

static bool map_status(struct jr_store *store)
{
    const int descriptor = jr_store_open_file(store, JR_STATUS_FILE, true);
    if (descriptor < 0)
        return false;
    /* A file system without locks still takes a trace. */
    (void)flock(descriptor, LOCK_SH);
    store->status_file = jr_descriptor_keep(descriptor);
    store->status = jr_map_range(descriptor, 0, JR_BLOCK_ALIGNMENT);
    if (store->status == NULL)
        return false;
    store->status->pid = (uint32_t)getpid();
    store->status->last_ticks = jr_clock_ticks();
    jr_store_sign(&store->status->identity, store->uid, sizeof *store->status, JR_STATUS_MAGIC);
    return true;
}

static enum jr_status write_failure(void)
{
    return errno == ENOSPC || errno == EDQUOT || errno == EFBIG ? JR_ERROR_NO_ROOM : JR_ERROR_WRITE;
}

bool jr_store_open(struct jr_store *store, const char *out, const struct jr_recorder *recorder,
                   uint64_t max_size, struct jr_error *error)
{
    *store = (struct jr_store){.mutex = PTHREAD_MUTEX_INITIALIZER,
                               .recorder = recorder,
                               .status_file.number = -1,
                               .uid = random_id(),
                               .max_size = max_size,
                               .budget = max_size - JR_BLOCK_ALIGNMENT,
                               .reserve = max_size / RESERVE_DIVISOR,
                               .counts.name = JR_COUNTS_FILE};
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&store->has_work, &monotonic);
    char inside[PATH_MAX];
    (void)snprintf(inside, sizeof inside, "%s/", out);
    if (recorder == NULL && !jr_check_folders(inside, error))
        return false;
    if (recorder == NULL && !make_directory(store, out))
        return jr_fail(error, write_failure(),
                       "out: cannot make a directory in %s: %m; give one that you can write to",
                       out);
    if (map_status(store))
        return true;
    jr_fail(error, write_failure(), "out: cannot write in %s: %m; make room, or give another", out);
    jr_store_remove(store);
    return false;
}

void jr_store_fail(struct jr_store *store, enum jr_ending ending, int32_t failure)
{
    if (atomic_exchange(&store->halted, true))
        return;
    store->failure = failure;
    store->status->last_ticks = jr_clock_ticks();
    __atomic_store_n(&store->status->ending, ending, __ATOMIC_RELEASE);
}

void jr_store_halt(struct jr_store *store, enum jr_ending ending)
{
    jr_store_fail(store, ending, 0);
}

void jr_store_lose(struct jr_store *store, uint64_t events)
{
    const uint32_t ending = __atomic_load_n(&store->status->ending, __ATOMIC_RELAXED);
    if (ending != JR_ENDING_EXITED && ending != JR_ENDING_STOPPED)
        __atomic_fetch_add(&store->status->lost[(uint32_t)sched_getcpu() % JR_LOSS_COUNTERS].count,
                           events, __ATOMIC_RELAXED);
}

void jr_store_release(struct jr_store *store)
{
    /* Once any thread that was adding a block has left the mutex, no file changes any more. */
    pthread_mutex_lock(&store->mutex);
    struct jr_file *files = store->files;
    pthread_mutex_unlock(&store->mutex);
    for (struct jr_file *file = files; file != NULL; file = file->next) {
        if (file->block != NULL)
            jr_blank_range(file->block, file->block_size);
        if (file->prepared.start != NULL)
            jr_unmap_range(file->prepared.start, file->prepared.size);
    }
    for (size_t i = 0; i < store->full_blocks.count; i++)
        jr_unmap_range(store->full_blocks.items[i].start, store->full_blocks.items[i].size);
    for (size_t i = 0; i < store->counter_pages.count; i++)
        jr_blank_range(store->counter_pages.items[i], JR_BLOCK_ALIGNMENT);
    jr_blank_range(store->status, JR_BLOCK_ALIGNMENT);
    jr_descriptor_close(&store->status_file);
}

void jr_store_close(struct jr_store *store)
{
    for (struct jr_file *file = store->files; file != NULL; file = file->next) {
        if (file->block != NULL)
            jr_unmap_range(file->block, file->block_size);
        jr_ring_free(&file->ring);
    }
    for (size_t i = 0; i < store->counter_pages.count; i++)
        jr_unmap_range(store->counter_pages.items[i], JR_BLOCK_ALIGNMENT);
    free((void *)store->counter_pages.items);
    free(store->full_blocks.items);
    jr_unmap_range(store->status, JR_BLOCK_ALIGNMENT);
    free(store->modes.throttle);
    free(store->directory);
}

void jr_store_remove(struct jr_store *store)
{
    jr_descriptor_close(&store->status_file);
    if (store->directory == NULL)
        return;
    (void)unlink(path_of(store, JR_NAMES_FILE).text);
    (void)unlink(path_of(store, JR_STATUS_FILE).text);
    (void)rmdir(store->directory);
}
