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
    LARGEST_BLOCK = 4 << 20,
    /* A new block adds at most this fraction to its file, so that little of a file goes unused. */
    GROWTH_DIVISOR = 2,
    /* A ring gives up its oldest records in about so many steps a lap. */
    RING_STEPS = 8,
    RESERVE_DIVISOR = 4,
    BLOCK_OVERHEAD = sizeof(struct jr_raw_block) + JR_BLOCK_TAIL,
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

static int open_file(const struct jr_store *store, const char *name, bool is_new)
{
    if (store->recorder != NULL)
        return jr_recorder_open(store->recorder, name, is_new);
    return open(path_of(store, name).text,
                O_RDWR | O_CLOEXEC | O_NOFOLLOW | (is_new ? O_CREAT | O_EXCL : 0), 0600);
}

static void sign(struct jr_raw_identity *identity, uint64_t uid, size_t size, const char *magic)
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
    const int descriptor = open_file(store, JR_STATUS_FILE, true);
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
    sign(&store->status->identity, store->uid, sizeof *store->status, JR_STATUS_MAGIC);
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
                               .budget = max_size - JR_BLOCK_ALIGNMENT,
                               .reserve = max_size / RESERVE_DIVISOR,
                               .counts.name = JR_COUNTS_FILE};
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

static void halt(struct jr_store *store, enum jr_ending ending, int32_t failure)
{
    if (atomic_exchange(&store->halted, true))
        return;
    store->failure = failure;
    store->status->last_ticks = jr_clock_ticks();
    __atomic_store_n(&store->status->ending, ending, __ATOMIC_RELEASE);
}

void jr_store_halt(struct jr_store *store, enum jr_ending ending)
{
    halt(store, ending, 0);
}

/* Blocks end on multiples of their size, so that the kernel can back them with large pages. */
static uint64_t wanted_size(uint64_t file_size, uint64_t largest)
{
    uint64_t size = JR_BLOCK_ALIGNMENT;
    while (2 * size <= JR_MIN(largest, file_size / GROWTH_DIVISOR))
        size *= 2;
    return size - file_size % size;
}

/* A stream has no name until its first block. */
static bool is_stream(const struct jr_file *file)
{
    return file->name[0] == '\0' || jr_has_prefix(file->name, JR_STREAM_PREFIX);
}

/* Zero for a file that keeps everything. */
static uint64_t ring_size(const struct jr_store *store, const struct jr_file *file)
{
    return is_stream(file) ? store->modes.ring_size : 0;
}

static uint64_t room_to_grow(const struct jr_store *store, const struct jr_file *file)
{
    const uint64_t under_limit = jr_room_under_limit(file->size);
    const uint64_t ring = ring_size(store, file);
    if (ring == 0)
        return JR_MIN(under_limit, store->budget);
    const uint64_t spare = store->budget - JR_MIN(store->budget, store->reserve);
    return JR_MIN(JR_MIN(under_limit, spare), ring - JR_MIN(ring, file->size));
}

static struct jr_block_site place_block(const struct jr_store *store, const struct jr_file *file,
                                        size_t room)
{
    const uint64_t spare = JR_BLOCK_ALIGNMENT - 1;
    const uint64_t least = (room + BLOCK_OVERHEAD + spare) & ~spare;
    const uint64_t ring = ring_size(store, file);
    const uint64_t largest =
        ring != 0 ? JR_MIN(ring / RING_STEPS, (uint64_t)LARGEST_BLOCK) : LARGEST_BLOCK;
    const uint64_t wanted = wanted_size(file->size, largest);
    const uint64_t allowed = room_to_grow(store, file);
    struct jr_block_site place = {.offset = file->size,
                                  .size = JR_MAX(least, JR_MIN(wanted, allowed) & ~spare)};
    jr_ring_find_place(&file->ring, least, least <= allowed, &place);
    return place;
}

static int create_file(struct jr_store *store, struct jr_file *file)
{
    if (is_stream(file))
        (void)snprintf(file->name, sizeof file->name, JR_STREAM_PREFIX "%" PRIu64 JR_RAW_SUFFIX,
                       store->status->streams);
    const int descriptor = open_file(store, file->name, true);
    if (descriptor >= 0) {
        file->next = store->files;
        store->files = file;
    }
    return descriptor;
}

/*
 * All of this holds the store's mutex, so that the agent never has more than one stream open,
 * however many threads need a block at once.
 */
static struct jr_raw_block *map_block(struct jr_store *store, struct jr_file *file,
                                      struct jr_block_site place)
{
    const int descriptor =
        file->blocks == 0 ? create_file(store, file) : open_file(store, file->name, false);
    struct jr_raw_block *block =
        descriptor < 0 ? NULL : jr_map_range(descriptor, place.offset, place.size);
    if (block == NULL)
        halt(store, errno == EPIPE ? JR_ENDING_STOPPED : JR_ENDING_WRITE_FAILED, errno);
    if (descriptor >= 0)
        (void)close(descriptor);
    return block;
}

static struct jr_raw_block *claim_block(struct jr_store *store, struct jr_file *file,
                                        struct jr_block_site place)
{
    const uint64_t growth = JR_MAX(place.offset + place.size, file->size) - file->size;
    if (growth > store->budget) {
        jr_store_halt(store, JR_ENDING_MAX_SIZE);
        return NULL;
    }
    if (ring_size(store, file) != 0 && !jr_ring_reserve(&file->ring)) {
        halt(store, JR_ENDING_WRITE_FAILED, ENOMEM);
        return NULL;
    }
    struct jr_raw_block *block = map_block(store, file, place);
    store->budget -= growth;
    file->size += growth;
    return block;
}

static bool add_block(struct jr_store *store, struct jr_file *file, struct jr_block_site place,
                      uint64_t ticks)
{
    struct jr_raw_block *block = claim_block(store, file, place);
    if (block == NULL)
        return false;
    if (ring_size(store, file) != 0)
        jr_ring_take_place(&file->ring, place, block, file->block);
    block->file_size = file->size;
    if (file->block != NULL) {
        file->block->file_size = file->size;
        block->dropped_calls = file->block->dropped_calls;
        block->overwritten_events = file->block->overwritten_events;
    }
    block->size = place.size;
    block->sequence = file->blocks++;
    block->ticks = ticks;
    sign(&block->identity, store->uid, sizeof *block, JR_BLOCK_MAGIC);
    if (file->block == NULL && is_stream(file))
        __atomic_fetch_add(&store->status->streams, 1, __ATOMIC_RELEASE);
    file->block = block;
    file->block_size = place.size;
    file->written += place.size;
    file->at = (uint8_t *)(block + 1);
    file->end = (uint8_t *)block + place.size - JR_BLOCK_TAIL;
    return true;
}

bool jr_store_extend(struct jr_store *store, struct jr_file *file, size_t room, uint64_t ticks)
{
    /* The program may be between a native call and its reading of errno. */
    const int program_errno = errno;
    const struct jr_file before = {.block = file->block, .block_size = file->block_size};
    pthread_mutex_lock(&store->mutex);
    const bool added =
        !jr_store_halted(store) && add_block(store, file, place_block(store, file, room), ticks);
    pthread_mutex_unlock(&store->mutex);
    if (added && before.block != NULL)
        jr_unmap_range(before.block, before.block_size);
    if (added)
        jr_populate_range(file->block, file->block_size);
    errno = program_errno;
    return added;
}

uint64_t *jr_store_add_counters(struct jr_store *store, uint32_t page)
{
    const int program_errno = errno;
    struct jr_file *file = &store->counts;
    uint64_t *counters = NULL;
    pthread_mutex_lock(&store->mutex);
    const struct jr_block_site place = {.offset = file->size, .size = JR_BLOCK_ALIGNMENT};
    struct jr_raw_block *before = file->block;
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
    if (!jr_store_halted(store) && (before == NULL || JR_PUSH(store->counter_pages, before))) {
        if (add_block(store, file, place, 0)) {
            counters = (uint64_t *)file->block;
            counters[JR_COUNTER_PAGE_WORD] = page;
        } else {
            store->counter_pages.count -= before != NULL;
        }
    }
    pthread_mutex_unlock(&store->mutex);
    errno = program_errno;
    return counters;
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
    for (struct jr_file *file = files; file != NULL; file = file->next)
        if (file->block != NULL)
            jr_blank_range(file->block, file->block_size);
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
