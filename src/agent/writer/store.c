#include "agent/writer/store.h"

#include "agent/kernel/seccomp.h"
#include "agent/writer/clock.h"
#include "agent/writer/host.h"
#include "base/array.h"
#include "base/disk.h"
#include "base/files.h"
#include "base/strings.h"
#include "base/units.h"
#include "format/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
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

static int open_file(const struct jr_store *store, const char *name, int flags)
{
    return open(path_of(store, name).text, O_RDWR | O_CLOEXEC | O_NOFOLLOW | flags, 0600);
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
    return !jr_seccomp_is_on() && getrandom(&id, sizeof id, GRND_NONBLOCK) == sizeof id
               ? id
               : jr_clock_ns(CLOCK_REALTIME);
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

/* The kernel does not say why a page cannot be had. */
static void end_at_fault(void *store)
{
    jr_store_fail(store, JR_ENDING_WRITE_FAILED, EIO);
}

static bool create_file(const struct jr_store *store, const struct jr_recorder *recorder,
                        const char *name, struct jr_descriptor *kept)
{
    const int descriptor = recorder != NULL ? jr_recorder_create(recorder, name)
                                            : open_file(store, name, O_CREAT | O_EXCL);
    if (descriptor >= 0)
        *kept = jr_descriptor_keep(descriptor);
    return descriptor >= 0;
}

static bool map_status(struct jr_store *store)
{
    const int descriptor = store->status_file.number;
    /* A file system without locks still takes a trace. */
    (void)flock(descriptor, LOCK_SH);
    if ((errno = jr_reserve_on_disk(descriptor, 0, JR_BLOCK_ALIGNMENT)) != 0)
        return false;
    store->status_mapping = jr_mapping_open(descriptor, 0, JR_BLOCK_ALIGNMENT,
                                            PROT_READ | PROT_WRITE, end_at_fault, store);
    if (store->status_mapping == NULL)
        return false;
    store->status = (struct jr_raw_status *)store->status_mapping->start;
    store->status->pid = (uint32_t)getpid();
    store->status->features = JR_FEATURE_SHARED_STREAMS;
    store->status->last_ticks = jr_clock_ticks();
    return true;
}

/* Every file is opened now, so that no thread of the program needs a descriptor or the recorder. */
static bool create_files(struct jr_store *store, const struct jr_store_options *options)
{
    const struct jr_recorder *recorder = options->recorder;
    if (!create_file(store, recorder, JR_STATUS_FILE, &store->status_file) || !map_status(store) ||
        !create_file(store, recorder, JR_NAMES_FILE, &store->names.descriptor) ||
        !create_file(store, recorder, JR_STREAMS_FILE, &store->streams.descriptor) ||
        (options->has_counts &&
         !create_file(store, recorder, JR_COUNTS_FILE, &store->counts.descriptor)))
        return false;
    /* Without its first names, a trace cannot be read. */
    pthread_mutex_lock(&store->mutex);
    const int failure = jr_store_grow(store, &store->names, JR_BLOCK_ALIGNMENT);
    pthread_mutex_unlock(&store->mutex);
    if (failure == 0)
        jr_store_sign(&store->status->identity, store->uid, sizeof *store->status, JR_STATUS_MAGIC);
    errno = failure;
    return failure == 0;
}

static enum jr_status write_failure(void)
{
    return errno == ENOSPC || errno == EDQUOT || errno == EFBIG ? JR_ERROR_NO_ROOM : JR_ERROR_WRITE;
}

bool jr_store_open(struct jr_store *store, const struct jr_store_options *options,
                   struct jr_error *error)
{
    const char *out = options->out;
    *store = (struct jr_store){.mutex = PTHREAD_MUTEX_INITIALIZER,
                               .status_file.number = -1,
                               .uid = random_id(),
                               .max_size = options->max_size,
                               .modes.ring_size = options->ring_size,
                               .budget = options->max_size - JR_BLOCK_ALIGNMENT,
                               .reserve = options->max_size / RESERVE_DIVISOR,
                               .streams = {JR_STREAMS_FILE, .descriptor.number = -1},
                               .names = {JR_NAMES_FILE, .descriptor.number = -1},
                               .counts = {JR_COUNTS_FILE, .descriptor.number = -1}};
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&store->has_work, &monotonic);
    char inside[PATH_MAX];
    (void)snprintf(inside, sizeof inside, "%s/", out);
    if (options->recorder == NULL && !jr_check_folders(inside, error))
        return false;
    if (options->recorder == NULL && !make_directory(store, out))
        return jr_fail(error, write_failure(),
                       "out: cannot make a directory in %s: %m; give one that you can write to",
                       out);
    if (create_files(store, options))
        return true;
    jr_fail(error, write_failure(), "out: cannot write in %s: %m; make room, or give another", out);
    jr_store_remove(store);
    jr_store_close(store);
    return false;
}

/* The program's native code may have closed the descriptor. Returns 0 or an errno. */
static int check_descriptor(const struct jr_store *store, struct jr_space *space)
{
    if (jr_store_halted(store))
        return EPIPE;
    if (jr_descriptor_is_ours(&space->descriptor))
        return 0;
    if (store->directory == NULL)
        return EBADF;
    const int descriptor = open_file(store, space->name, 0);
    if (descriptor < 0)
        return errno;
    space->descriptor = jr_descriptor_keep(descriptor);
    return 0;
}

int jr_store_grow(struct jr_store *store, struct jr_space *space, size_t size)
{
    struct jr_range range;
    int failure = check_descriptor(store, space);
    if (failure != 0)
        return failure;
    if (!jr_space_append(space, size, end_at_fault, store, &range))
        return errno;
    const int descriptor = space->descriptor.number;
    store->budget -= range.size;
    store->users++;
    pthread_mutex_unlock(&store->mutex);
    failure = jr_reserve_on_disk(descriptor, range.offset, range.size);
    if (failure == 0)
        jr_range_populate(range);
    pthread_mutex_lock(&store->mutex);
    store->users--;
    if (failure != 0) {
        store->budget += jr_space_cancel(space, range) ? range.size : 0;
        return failure;
    }
    jr_space_give(space, range);
    if (space == &store->streams)
        store->status->streams_size =
            JR_MAX(store->status->streams_size, range.offset + range.size);
    return 0;
}

int jr_store_borrow(struct jr_store *store, struct jr_space *space)
{
    pthread_mutex_lock(&store->mutex);
    const int descriptor = check_descriptor(store, space) == 0 ? space->descriptor.number : -1;
    store->users += descriptor >= 0;
    pthread_mutex_unlock(&store->mutex);
    return descriptor;
}

void jr_store_give_back(struct jr_store *store)
{
    pthread_mutex_lock(&store->mutex);
    store->users--;
    pthread_mutex_unlock(&store->mutex);
}

void jr_store_show_life(struct jr_store *store)
{
    if (!jr_store_is(store, JR_STORE_WRITING))
        return;
    store->status->last_ticks = jr_clock_ticks();
    store->status->last_wall = jr_clock_ns(CLOCK_REALTIME);
}

void jr_store_fail(struct jr_store *store, enum jr_ending ending, int32_t failure)
{
    const uint8_t before = atomic_exchange(&store->state, JR_STORE_HALTED);
    if (before == JR_STORE_HALTED)
        return;
    /* A trace that ends in a pause has ended at the start of that pause. */
    if (before == JR_STORE_PAUSED) {
        ending = JR_ENDING_WRITE_FAILED;
    } else {
        store->failure = failure;
        store->status->last_ticks = jr_clock_ticks();
    }
    __atomic_store_n(&store->status->ending, ending, __ATOMIC_RELEASE);
}

void jr_store_halt(struct jr_store *store, enum jr_ending ending)
{
    jr_store_fail(store, ending, 0);
}

void jr_store_run_short(struct jr_store *store, int32_t failure)
{
    if (failure != ENOSPC && failure != EDQUOT && failure != ENOMEM && failure != EAGAIN &&
        failure != EMFILE && failure != ENFILE) {
        jr_store_fail(store, JR_ENDING_WRITE_FAILED, failure);
    } else if (jr_store_is(store, JR_STORE_WRITING)) {
        store->failure = failure;
        store->paused_at = jr_clock_ns(CLOCK_MONOTONIC);
        store->status->last_ticks = jr_clock_ticks();
        (void)atomic_compare_exchange_strong(&store->state, &(uint8_t){JR_STORE_WRITING},
                                             JR_STORE_PAUSED);
    }
}

void jr_store_resume(struct jr_store *store)
{
    (void)atomic_compare_exchange_strong(&store->state, &(uint8_t){JR_STORE_PAUSED},
                                         JR_STORE_WRITING);
}

void jr_store_lose(struct jr_store *store, uint64_t events)
{
    const uint32_t ending = __atomic_load_n(&store->status->ending, __ATOMIC_RELAXED);
    if (ending != JR_ENDING_EXITED && ending != JR_ENDING_STOPPED)
        __atomic_fetch_add(&store->status->lost[(uint32_t)sched_getcpu() % JR_LOSS_COUNTERS].count,
                           events, __ATOMIC_RELAXED);
}

static void release_files(struct jr_store *store)
{
    jr_space_release(&store->streams);
    jr_space_release(&store->names);
    jr_space_release(&store->counts);
    if (store->status_mapping != NULL)
        (void)jr_mapping_blank(store->status_mapping);
    jr_descriptor_close(&store->status_file);
}

void jr_store_release(struct jr_store *store)
{
    pthread_mutex_lock(&store->mutex);
    while (store->users > 0) {
        pthread_mutex_unlock(&store->mutex);
        jr_clock_pause(JR_MILLISECOND);
        pthread_mutex_lock(&store->mutex);
    }
    pthread_mutex_unlock(&store->mutex);
    release_files(store);
}

void jr_store_close(struct jr_store *store)
{
    jr_space_close(&store->streams);
    jr_space_close(&store->names);
    jr_space_close(&store->counts);
    if (store->status_mapping != NULL)
        jr_mapping_close(store->status_mapping);
    for (struct jr_kept_block *block = store->kept, *next; block != NULL; block = next) {
        next = block->next;
        free(block);
    }
    free(store->full_blocks.items);
    free(store->modes.throttle);
    free(store->directory);
}

void jr_store_remove(struct jr_store *store)
{
    static const char *const files[] = {JR_STREAMS_FILE, JR_COUNTS_FILE, JR_NAMES_FILE,
                                        JR_STATUS_FILE};
    release_files(store);
    if (store->directory == NULL)
        return;
    for (size_t i = 0; i < JR_COUNT(files); i++)
        (void)unlink(path_of(store, files[i]).text);
    (void)rmdir(store->directory);
}
