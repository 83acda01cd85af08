#include "agent/writer/blocks.h"

#include "agent/writer/clock.h"
#include "base/disk.h"
#include "base/units.h"

#include <errno.h>
#include <stdlib.h>
#include <utlist.h>

enum {
    LARGEST_BLOCK = 256 << 10,
    /* A ring's writer zeroes each block itself, which must take well under a millisecond. */
    LARGEST_RING_BLOCK = 64 << 10,
    /* A new block adds at most this fraction to its chain, so that little goes unused. */
    GROWTH_DIVISOR = 2,
    /* A ring gives up its oldest records in about so many steps a lap. */
    RING_STEPS = 8,
    /* To make room for one block, a writer gives up at most so many. */
    MOST_BLOCKS_GIVEN_UP = 64,
    BLOCK_OVERHEAD = sizeof(struct jr_raw_block) + JR_BLOCK_TAIL,
    /* With more, the agent's thread is not keeping up, and writers evict their own blocks. */
    MOST_FULL_BLOCKS = 64,

    /* The free room that is kept ready is this fraction of the file, within these bounds. */
    READY_DIVISOR = 8,
    LEAST_READY = 32 << 10,
    MOST_READY = 8 << 20,
    /* It grows by a large page at most, so that the kernel can back it with one. */
    LARGEST_STEP = 2 << 20,
    /* Near max-size, the room that is left goes only to blocks that are needed. */
    BUDGET_IN_STEPS = 16,
    /* Stands in the place of an errno. */
    OVER_BUDGET = -1,
};

/* What a chain asks for. */
struct block_size {
    size_t least, wanted;
};

static size_t round_down(uint64_t size)
{
    return size / JR_BLOCK_ALIGNMENT * JR_BLOCK_ALIGNMENT;
}

static size_t power_of_two_within(uint64_t most)
{
    size_t size = JR_BLOCK_ALIGNMENT;
    while (2 * size <= most)
        size *= 2;
    return size;
}

static bool is_ring(const struct jr_store *store)
{
    return store->modes.ring_size != 0;
}

/* The chain's oldest block becomes no block, in an order that leaves a file that reads. */
static struct jr_range give_up_oldest(struct jr_store *store, struct jr_chain *chain)
{
    struct jr_kept_block *oldest = chain->oldest;
    const struct jr_range range = oldest->range;
    chain->block->overwritten_events += oldest->events;
    if (store->modes.keep_ticks != 0 && !chain->holds_names)
        store->status->first_ticks = JR_MAX(store->status->first_ticks, oldest->end_ticks);
    atomic_thread_fence(memory_order_seq_cst);
    memset(jr_range_start(range), 0, JR_MAGIC_SIZE);
    atomic_thread_fence(memory_order_seq_cst);
    chain->oldest = oldest->next_in_chain;
    chain->held -= range.size;
    if (!chain->holds_names)
        DL_DELETE(store->kept, oldest);
    free(oldest);
    return range;
}

static bool give_up_oldest_of_all(struct jr_store *store)
{
    if (store->kept == NULL)
        return false;
    jr_space_give(&store->streams, give_up_oldest(store, store->kept->chain));
    return true;
}

/* A stream at its ring's size writes over its own places, where a live reader looks for it. */
static bool take_own_oldest(struct jr_store *store, struct jr_chain *chain, struct block_size size,
                            struct jr_range *range)
{
    const uint64_t ring = store->modes.ring_size;
    for (size_t i = 0; i < MOST_BLOCKS_GIVEN_UP && store->held_until == 0 &&
                       chain->oldest != NULL && chain->held + size.least > ring;
         i++) {
        *range = give_up_oldest(store, chain);
        /* One that has grown while it was held goes back to its size. */
        if (range->size >= size.least && (chain->held < ring || chain->oldest == NULL))
            return true;
        jr_space_give(&store->streams, *range);
    }
    return false;
}

/* Returns 0, OVER_BUDGET or an errno. */
static int grow_for(struct jr_store *store, struct jr_space *space, struct block_size size)
{
    if (store->budget < size.least)
        return OVER_BUDGET;
    const uint64_t allowed = JR_MIN(store->budget, jr_room_under_limit(space->size));
    return jr_store_grow(store, space,
                         JR_MAX(size.least, round_down(JR_MIN(size.wanted, allowed))));
}

/* Free room, or else new room. A ring that may not grow shortens its past instead. */
static bool find_room(struct jr_store *store, struct jr_space *space, struct block_size size,
                      struct jr_range *range)
{
    size_t may_give_up = is_ring(store) && space == &store->streams ? MOST_BLOCKS_GIVEN_UP : 0;
    int failure = 0;
    while (!jr_store_halted(store)) {
        if (jr_space_take(space, size.least, size.wanted, range))
            return true;
        const bool is_tight = failure != 0 || store->budget < store->reserve + size.wanted;
        if (is_tight && may_give_up > 0 && give_up_oldest_of_all(store))
            may_give_up--;
        else if (failure == 0)
            failure = grow_for(store, space, size);
        else
            break;
    }
    if (failure == OVER_BUDGET)
        jr_store_halt(store, JR_ENDING_MAX_SIZE);
    else
        jr_store_run_short(store, failure);
    return false;
}

static struct block_size size_of_next(const struct jr_store *store, const struct jr_chain *chain,
                                      size_t room)
{
    const size_t least = round_down(room + BLOCK_OVERHEAD + JR_BLOCK_ALIGNMENT - 1);
    uint64_t most = JR_MIN(chain->held / GROWTH_DIVISOR, (uint64_t)LARGEST_BLOCK);
    if (is_ring(store))
        most = JR_MIN(most, (uint64_t)LARGEST_RING_BLOCK);
    if (is_ring(store) && !chain->holds_names) {
        const uint64_t ring = store->modes.ring_size;
        most = JR_MIN(most, ring / RING_STEPS);
        if (store->held_until == 0)
            most = JR_MIN(most, ring - JR_MIN(ring, chain->held));
    }
    return (struct block_size){least, JR_MAX(least, power_of_two_within(most))};
}

static void keep_latest(struct jr_store *store, struct jr_chain *chain, struct jr_kept_block *kept,
                        uint64_t ticks)
{
    *kept = (struct jr_kept_block){chain->range, chain, .sequence = chain->blocks - 1,
                                   .events = chain->events, .end_ticks = ticks};
    *(chain->oldest != NULL ? &chain->newest->next_in_chain : &chain->oldest) = kept;
    chain->newest = kept;
    if (!chain->holds_names)
        DL_APPEND(store->kept, kept);
}

static void begin_block(struct jr_store *store, struct jr_chain *chain, struct jr_range range,
                        uint64_t ticks)
{
    struct jr_raw_block *block = (struct jr_raw_block *)jr_range_start(range);
    const bool is_new_stream = chain->block == NULL && !chain->holds_names;
    if (is_new_stream)
        chain->stream = store->status->streams;
    block->file_size = range.offset + range.size;
    if (chain->block != NULL) {
        chain->block->file_size = JR_MAX(chain->block->file_size, block->file_size);
        block->dropped_calls = chain->block->dropped_calls;
        block->overwritten_events = chain->block->overwritten_events;
    }
    block->size = range.size;
    block->sequence = chain->blocks++;
    block->ticks = ticks;
    block->stream = chain->stream;
    jr_store_sign(&block->identity, store->uid, sizeof *block, JR_BLOCK_MAGIC);
    if (is_new_stream)
        __atomic_fetch_add(&store->status->streams, 1, __ATOMIC_RELEASE);
    chain->block = block;
    chain->range = range;
    chain->events = 0;
    chain->held += range.size;
    chain->written += range.size;
    chain->at = (uint8_t *)(block + 1);
    chain->end = (uint8_t *)block + range.size - JR_BLOCK_TAIL;
}

/* It holds the mutex at the start and at the end. */
static void evict(struct jr_store *store, struct jr_space *space, struct jr_range full)
{
    store->users++;
    pthread_mutex_unlock(&store->mutex);
    jr_range_evict(full);
    pthread_mutex_lock(&store->mutex);
    store->users--;
    struct jr_mapping *finished = jr_space_finish(space, full);
    if (finished == NULL)
        return;
    pthread_mutex_unlock(&store->mutex);
    jr_mapping_close(finished);
    pthread_mutex_lock(&store->mutex);
}

/* One thread's blocks often adjoin, and then leave memory in one call. */
static bool leave_to_agent_thread(struct jr_store *store, struct jr_range full)
{
    const size_t count = store->full_blocks.count;
    if (count == 0)
        return JR_PUSH(store->full_blocks, full);
    struct jr_range *last = &store->full_blocks.items[count - 1];
    if (last->window == full.window && last->offset + last->size == full.offset &&
        last->size < LARGEST_STEP) {
        last->size += full.size;
        return true;
    }
    return count < MOST_FULL_BLOCKS && JR_PUSH(store->full_blocks, full);
}

static uint64_t wanted_ready(const struct jr_space *space)
{
    return JR_MIN(JR_MAX(space->size / READY_DIVISOR, (uint64_t)LEAST_READY), (uint64_t)MOST_READY);
}

/* The size by which the agent's thread should grow a file now, or zero. */
static size_t step_to_prepare(const struct jr_store *store, const struct jr_space *space)
{
    const size_t most =
        power_of_two_within(JR_MIN(wanted_ready(space) / 2, (uint64_t)LARGEST_STEP));
    const size_t step = most - space->size % most;
    const uint64_t set_aside = is_ring(store) ? store->reserve : 0;
    return space->free_bytes + step <= wanted_ready(space) &&
                   store->budget >= set_aside + BUDGET_IN_STEPS * step
               ? step
               : 0;
}

/* It holds the mutex at the start and at the end. `kept` is for a ring's full block. */
static bool add_block(struct jr_store *store, struct jr_chain *chain, size_t room, uint64_t ticks,
                      struct jr_kept_block *kept)
{
    struct jr_space *space = chain->holds_names ? &store->names : &store->streams;
    const struct block_size size = size_of_next(store, chain, room);
    struct jr_range range;
    if (jr_store_halted(store) ||
        (!(space == &store->streams && take_own_oldest(store, chain, size, &range)) &&
         !find_room(store, space, size, &range)))
        return false;
    if (is_ring(store)) {
        pthread_mutex_unlock(&store->mutex);
        memset(jr_range_start(range), 0, range.size);
        pthread_mutex_lock(&store->mutex);
    }
    const struct jr_range full = chain->range;
    if (kept != NULL)
        keep_latest(store, chain, kept, ticks);
    begin_block(store, chain, range, ticks);
    if (kept == NULL && full.size > 0 && !jr_store_halted(store) &&
        (chain->holds_names || !leave_to_agent_thread(store, full)))
        evict(store, space, full);
    return true;
}

bool jr_blocks_extend(struct jr_store *store, struct jr_chain *chain, size_t room, uint64_t ticks)
{
    /* The program may be between a native call and its reading of errno. */
    const int program_errno = errno;
    const bool keeps_latest = is_ring(store) && chain->block != NULL;
    struct jr_kept_block *kept = keeps_latest ? malloc(sizeof *kept) : NULL;
    bool is_added = false;
    pthread_mutex_lock(&store->mutex);
    if (keeps_latest && kept == NULL)
        jr_store_run_short(store, ENOMEM);
    else
        is_added = add_block(store, chain, room, ticks, kept);
    const bool has_work = is_added && step_to_prepare(store, &store->streams) != 0;
    pthread_mutex_unlock(&store->mutex);
    if (has_work)
        pthread_cond_signal(&store->has_work);
    if (!is_added)
        free(kept);
    errno = program_errno;
    return is_added;
}

void jr_blocks_give_up_names(struct jr_store *store, struct jr_chain *names, uint64_t first_kept)
{
    for (bool is_spare = true; is_spare;) {
        pthread_mutex_lock(&store->mutex);
        is_spare = names->oldest != NULL && names->oldest->sequence < first_kept;
        if (is_spare)
            jr_space_give(&store->names, give_up_oldest(store, names));
        pthread_mutex_unlock(&store->mutex);
    }
}

void jr_blocks_forget_names(struct jr_chain *names)
{
    for (struct jr_kept_block *block = names->oldest, *next; block != NULL; block = next) {
        next = block->next_in_chain;
        free(block);
    }
}

void jr_blocks_age(struct jr_store *store)
{
    struct jr_raw_status *status = store->status;
    const uint64_t now = jr_clock_ns(CLOCK_MONOTONIC);
    const uint64_t ticks = jr_clock_ticks();
    const uint32_t hold_ms = __atomic_load_n(&status->hold_ms, __ATOMIC_RELAXED) != 0
                                 ? __atomic_exchange_n(&status->hold_ms, 0, __ATOMIC_RELAXED)
                                 : 0;
    for (bool is_old = is_ring(store); is_old;) {
        pthread_mutex_lock(&store->mutex);
        if (hold_ms != 0 || now >= store->held_until)
            store->held_until = hold_ms != 0 ? now + hold_ms * JR_MILLISECOND : 0;
        const uint64_t keep = store->modes.keep_ticks;
        /* In a pause the trace does not go on, and may end where it is. */
        is_old = keep != 0 && store->held_until == 0 && jr_store_is(store, JR_STORE_WRITING);
        if (is_old)
            status->first_ticks = JR_MAX(status->first_ticks, ticks - JR_MIN(keep, ticks));
        is_old = is_old && store->kept != NULL && store->kept->end_ticks <= status->first_ticks &&
                 give_up_oldest_of_all(store);
        pthread_mutex_unlock(&store->mutex);
    }
}

uint64_t *jr_blocks_add_counters(struct jr_store *store, uint32_t page)
{
    const int program_errno = errno;
    const struct block_size size = {JR_BLOCK_ALIGNMENT, JR_BLOCK_ALIGNMENT};
    struct jr_range range;
    uint64_t *counters = NULL;
    pthread_mutex_lock(&store->mutex);
    if (jr_store_is(store, JR_STORE_WRITING) && find_room(store, &store->counts, size, &range)) {
        counters = (uint64_t *)jr_range_start(range);
        counters[JR_COUNTER_PAGE_WORD] = page;
        struct jr_raw_block *block = (struct jr_raw_block *)counters;
        block->size = range.size;
        block->sequence = store->counter_pages++;
        if (store->first_counters == NULL)
            store->first_counters = block;
        store->first_counters->file_size =
            JR_MAX(store->first_counters->file_size, range.offset + range.size);
        jr_store_sign(&block->identity, store->uid, sizeof *block, JR_BLOCK_MAGIC);
    }
    pthread_mutex_unlock(&store->mutex);
    errno = program_errno;
    return counters;
}

static bool prepare_room(struct jr_store *store, struct jr_space *space)
{
    const size_t step = step_to_prepare(store, space);
    return step != 0 && jr_store_grow(store, space, step) == 0;
}

/* It holds the mutex at the start and at the end. A failure is left for the writers to meet. */
static bool do_one_job(struct jr_store *store)
{
    if (prepare_room(store, &store->names) || prepare_room(store, &store->streams))
        return true;
    if (store->full_blocks.count == 0 || jr_store_halted(store))
        return false;
    evict(store, &store->streams, store->full_blocks.items[--store->full_blocks.count]);
    return true;
}

void jr_blocks_prepare_for(struct jr_store *store, uint64_t nanoseconds)
{
    const uint64_t end = jr_clock_ns(CLOCK_MONOTONIC) + nanoseconds;
    const uint64_t local = end + jr_clock.namespace_offset;
    const struct timespec deadline = {(time_t)(local / JR_SECOND), (long)(local % JR_SECOND)};
    pthread_mutex_lock(&store->mutex);
    while (jr_clock_ns(CLOCK_MONOTONIC) < end)
        if (jr_store_halted(store) || !do_one_job(store))
            (void)pthread_cond_timedwait(&store->has_work, &store->mutex, &deadline);
    pthread_mutex_unlock(&store->mutex);
}

bool jr_blocks_are_ready(struct jr_store *store)
{
    pthread_mutex_lock(&store->mutex);
    const bool are_ready =
        step_to_prepare(store, &store->streams) == 0 && step_to_prepare(store, &store->names) == 0;
    pthread_mutex_unlock(&store->mutex);
    return are_ready;
}
