#include "agent/writer/blocks.h"

#include "agent/writer/clock.h"
#include "agent/writer/mapping.h"
#include "base/strings.h"
#include "base/units.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>
#include <utlist.h>

enum {
    LARGEST_BLOCK = 4 << 20,
    /* A new block adds at most this fraction to its file, so that little of a file goes unused. */
    GROWTH_DIVISOR = 2,
    /* Each collection of a ring's names leaves the rest of a block unused. */
    LARGEST_REUSED_BLOCK = 256 << 10,
    /* A ring gives up its oldest records in about so many steps a lap. */
    RING_STEPS = 8,
    BLOCK_OVERHEAD = sizeof(struct jr_raw_block) + JR_BLOCK_TAIL,
    /* A smaller block takes less time to map than the agent's thread takes to wake. */
    SMALLEST_PREPARED_BLOCK = 32 << 10,
    /* With more, the agent's thread is not keeping up, and writers do their own work. */
    MOST_FULL_BLOCKS = 64,
    /* Near max-size, the room that is left goes only to blocks that are needed. */
    BUDGET_IN_PREPARED_BLOCKS = 16,
};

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

static bool is_written_over(const struct jr_store *store, const struct jr_file *file)
{
    return file->reuses_blocks || ring_size(store, file) != 0;
}

static uint64_t room_to_grow(const struct jr_store *store, const struct jr_file *file)
{
    const uint64_t under_limit = jr_room_under_limit(file->size);
    const uint64_t ring = ring_size(store, file);
    const uint64_t paid = file->size_on_disk - file->size;
    if (ring == 0)
        return JR_MIN(under_limit, paid + store->budget);
    const uint64_t spare = paid + store->budget - JR_MIN(store->budget, store->reserve);
    return JR_MIN(JR_MIN(under_limit, spare), ring - JR_MIN(ring, file->size));
}

static struct jr_block_site place_block(const struct jr_store *store, const struct jr_file *file,
                                        size_t room)
{
    const uint64_t spare = JR_BLOCK_ALIGNMENT - 1;
    const uint64_t least = (room + BLOCK_OVERHEAD + spare) & ~spare;
    const uint64_t ring = ring_size(store, file);
    const uint64_t most = file->reuses_blocks ? LARGEST_REUSED_BLOCK : LARGEST_BLOCK;
    const uint64_t largest = ring != 0 ? JR_MIN(ring / RING_STEPS, most) : most;
    const uint64_t wanted = wanted_size(file->size, largest);
    const uint64_t allowed = room_to_grow(store, file);
    struct jr_block_site place = {.offset = file->size,
                                  .size = JR_MAX(least, JR_MIN(wanted, allowed) & ~spare)};
    if (file->reuses_blocks)
        jr_ring_find_spare_place(&file->ring, least, store->status->first_names_block, &place);
    else
        jr_ring_find_place(&file->ring, least, least <= allowed, &place);
    return place;
}

static int create_file(struct jr_store *store, struct jr_file *file)
{
    if (is_stream(file))
        (void)snprintf(file->name, sizeof file->name, JR_STREAM_PREFIX "%" PRIu64 JR_RAW_SUFFIX,
                       store->status->streams);
    const int descriptor = jr_store_open_file(store, file->name, true);
    if (descriptor >= 0) {
        file->next = store->files;
        store->files = file;
    }
    return descriptor;
}

static uint64_t growth_on_disk(const struct jr_file *file, struct jr_block_site place)
{
    return JR_MAX(place.offset + place.size, file->size_on_disk) - file->size_on_disk;
}

/*
 * All of this holds the store's mutex, so that the agent never has more than one stream open,
 * however many threads need a block at once.
 */
static struct jr_raw_block *map_block(struct jr_store *store, struct jr_file *file,
                                      struct jr_block_site place)
{
    const int descriptor =
        file->blocks == 0 ? create_file(store, file) : jr_store_open_file(store, file->name, false);
    struct jr_raw_block *block =
        descriptor < 0 ? NULL : jr_map_range(descriptor, place.offset, place.size);
    const int failure = errno;
    if (descriptor >= 0)
        (void)close(descriptor);
    if (block != NULL) {
        store->budget -= growth_on_disk(file, place);
        file->size_on_disk += growth_on_disk(file, place);
    }
    errno = failure;
    return block;
}

/* NULL unless a block has been prepared in just that place. */
static struct jr_raw_block *take_prepared(struct jr_file *file, struct jr_block_site place)
{
    struct jr_raw_block *block = file->prepared.start;
    if (block == NULL || file->prepared_offset != place.offset || file->prepared.size != place.size)
        return NULL;
    file->prepared.start = NULL;
    return block;
}

static struct jr_raw_block *claim_block(struct jr_store *store, struct jr_file *file,
                                        struct jr_block_site place)
{
    if (growth_on_disk(file, place) > store->budget) {
        jr_store_halt(store, JR_ENDING_MAX_SIZE);
        return NULL;
    }
    if (is_written_over(store, file) && !jr_ring_reserve(&file->ring)) {
        jr_store_fail(store, JR_ENDING_WRITE_FAILED, ENOMEM);
        return NULL;
    }
    struct jr_raw_block *block = take_prepared(file, place);
    if (block == NULL && (block = map_block(store, file, place)) == NULL)
        jr_store_fail(store, errno == EPIPE ? JR_ENDING_STOPPED : JR_ENDING_WRITE_FAILED, errno);
    else
        file->size = JR_MAX(place.offset + place.size, file->size);
    return block;
}

static bool add_block(struct jr_store *store, struct jr_file *file, struct jr_block_site place,
                      uint64_t ticks)
{
    struct jr_raw_block *block = claim_block(store, file, place);
    if (block == NULL)
        return false;
    if (is_written_over(store, file))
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
    jr_store_sign(&block->identity, store->uid, sizeof *block, JR_BLOCK_MAGIC);
    if (file->block == NULL && is_stream(file))
        __atomic_fetch_add(&store->status->streams, 1, __ATOMIC_RELEASE);
    file->block = block;
    file->block_size = place.size;
    file->written += place.size;
    file->at = (uint8_t *)(block + 1);
    file->end = (uint8_t *)block + place.size - JR_BLOCK_TAIL;
    return true;
}

/* Asks the agent's thread for a stream's next block, and to unmap its last. False if it will not.
 */
static bool hand_over(struct jr_store *store, struct jr_file *file, struct jr_mapping full)
{
    if (!store->has_preparer || !is_stream(file) || full.size < SMALLEST_PREPARED_BLOCK ||
        store->full_blocks.count >= MOST_FULL_BLOCKS || !JR_PUSH(store->full_blocks, full))
        return false;
    if (!file->is_queued)
        LL_PREPEND2(store->queue, file, next_in_queue);
    file->is_queued = true;
    return true;
}

bool jr_blocks_extend(struct jr_store *store, struct jr_file *file, size_t room, uint64_t ticks)
{
    /* The program may be between a native call and its reading of errno. */
    const int program_errno = errno;
    const struct jr_mapping full = {file->block, file->block_size};
    pthread_mutex_lock(&store->mutex);
    const void *prepared = file->prepared.start;
    const bool added =
        !jr_store_halted(store) && add_block(store, file, place_block(store, file, room), ticks);
    const bool handed_over = added && hand_over(store, file, full);
    pthread_mutex_unlock(&store->mutex);
    if (handed_over)
        pthread_cond_signal(&store->has_work);
    else if (added && full.start != NULL)
        jr_unmap_range(full.start, full.size);
    if (added && file->block != prepared)
        jr_populate_range(file->block, file->block_size);
    errno = program_errno;
    return added;
}

uint64_t *jr_blocks_add_counters(struct jr_store *store, uint32_t page)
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

/* It gets no header until it is taken, so readers pass over it. A failure is left to the writer. */
static void prepare_block(struct jr_store *store, struct jr_file *file)
{
    const struct jr_mapping unused = file->prepared;
    const struct jr_block_site place = place_block(store, file, 0);
    const bool affordable =
        growth_on_disk(file, place) <= store->budget / BUDGET_IN_PREPARED_BLOCKS;
    const struct jr_mapping block = {affordable ? map_block(store, file, place) : NULL, place.size};
    file->prepared = block;
    file->prepared_offset = place.offset;
    pthread_mutex_unlock(&store->mutex);
    if (unused.start != NULL)
        jr_unmap_range(unused.start, unused.size);
    if (block.start != NULL)
        jr_populate_range(block.start, block.size);
    pthread_mutex_lock(&store->mutex);
}

/* It holds the mutex at the start and at the end. False if there was nothing to do. */
static bool do_one_job(struct jr_store *store)
{
    struct jr_file *file = store->queue;
    if (file != NULL) {
        store->queue = file->next_in_queue;
        file->is_queued = false;
        prepare_block(store, file);
        return true;
    }
    if (store->full_blocks.count == 0)
        return false;
    const struct jr_mapping full = store->full_blocks.items[--store->full_blocks.count];
    pthread_mutex_unlock(&store->mutex);
    jr_unmap_range(full.start, full.size);
    pthread_mutex_lock(&store->mutex);
    return true;
}

void jr_blocks_prepare_for(struct jr_store *store, uint64_t nanoseconds)
{
    const uint64_t end = jr_clock_ns(CLOCK_MONOTONIC) + nanoseconds;
    const struct timespec deadline = {(time_t)(end / JR_SECOND), (long)(end % JR_SECOND)};
    pthread_mutex_lock(&store->mutex);
    store->has_preparer = true;
    while (jr_clock_ns(CLOCK_MONOTONIC) < end)
        if (jr_store_halted(store) || !do_one_job(store))
            (void)pthread_cond_timedwait(&store->has_work, &store->mutex, &deadline);
    pthread_mutex_unlock(&store->mutex);
}
