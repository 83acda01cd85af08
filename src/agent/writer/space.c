#include "agent/writer/space.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <utlist.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

enum {
    /* Each window is as large as the file before it, within these. Any page size divides both. */
    SMALLEST_WINDOW = 2 << 20,
    LARGEST_WINDOW = 32 << 20,
    /* A thread that maps memory waits for a call that populates, so each call is kept short. */
    POPULATE_STEP = 256 << 10,
};

static void remove_free(struct jr_space *space, size_t index)
{
    struct jr_range *ranges = space->free.items;
    memmove(&ranges[index], &ranges[index + 1], (--space->free.count - index) * sizeof *ranges);
}

bool jr_space_take(struct jr_space *space, size_t least, size_t wanted, struct jr_range *range)
{
    for (size_t i = 0; i < space->free.count; i++) {
        struct jr_range *found = &space->free.items[i];
        if (found->size < least)
            continue;
        *range = (struct jr_range){found->window, found->offset, JR_MIN(found->size, wanted)};
        found->offset += range->size;
        found->size -= range->size;
        space->free_bytes -= range->size;
        if (found->size == 0)
            remove_free(space, i);
        return true;
    }
    return false;
}

static void join_with_next(struct jr_space *space, size_t index)
{
    struct jr_range *range = &space->free.items[index];
    if (index + 1 < space->free.count && range->window == range[1].window &&
        range->offset + range->size == range[1].offset) {
        range->size += range[1].size;
        remove_free(space, index + 1);
    }
}

/* For want of memory, the range is never used again. */
void jr_space_give(struct jr_space *space, struct jr_range range)
{
    if (!JR_PUSH(space->free, range))
        return;
    struct jr_range *ranges = space->free.items;
    size_t index = space->free.count - 1;
    for (; index > 0 && ranges[index - 1].offset > range.offset; index--)
        ranges[index] = ranges[index - 1];
    ranges[index] = range;
    space->free_bytes += range.size;
    join_with_next(space, index);
    if (index > 0)
        join_with_next(space, index - 1);
}

static size_t room_in_last_window(const struct jr_space *space)
{
    const struct jr_window *last = space->windows;
    return last != NULL && last->offset + last->mapping->size > space->size
               ? last->offset + last->mapping->size - space->size
               : 0;
}

bool jr_space_append(struct jr_space *space, size_t size, jr_fault_handler *on_fault, void *owner,
                     struct jr_range *range)
{
    if (room_in_last_window(space) == 0) {
        const uint64_t wanted = JR_MAX(JR_MIN(space->size, (uint64_t)LARGEST_WINDOW), size);
        struct jr_window *window = calloc(1, sizeof *window);
        if (window == NULL)
            return false;
        window->offset = space->size;
        window->mapping =
            jr_mapping_open(space->descriptor.number, window->offset,
                            (wanted + SMALLEST_WINDOW - 1) / SMALLEST_WINDOW * SMALLEST_WINDOW,
                            PROT_READ | PROT_WRITE, on_fault, owner);
        if (window->mapping == NULL) {
            free(window);
            return false;
        }
        LL_PREPEND(space->windows, window);
    }
    *range =
        (struct jr_range){space->windows, space->size, JR_MIN(size, room_in_last_window(space))};
    space->size += range->size;
    return true;
}

bool jr_space_cancel(struct jr_space *space, struct jr_range range)
{
    if (range.window != space->windows || range.offset + range.size != space->size)
        return false;
    space->size = range.offset;
    return true;
}

struct jr_mapping *jr_space_finish(struct jr_space *space, struct jr_range range)
{
    struct jr_window *window = range.window;
    struct jr_mapping *mapping = window->mapping;
    window->finished += range.size;
    if (window->finished < mapping->size)
        return NULL;
    LL_DELETE(space->windows, window);
    free(window);
    return mapping;
}

void jr_space_release(struct jr_space *space)
{
    for (const struct jr_window *window = space->windows; window != NULL; window = window->next)
        (void)jr_mapping_blank(window->mapping);
    jr_descriptor_close(&space->descriptor);
}

void jr_space_close(struct jr_space *space)
{
    for (struct jr_window *window = space->windows, *next; window != NULL; window = next) {
        next = window->next;
        jr_mapping_close(window->mapping);
        free(window);
    }
    free(space->free.items);
}

/* Pages may be larger than the alignment of blocks, so a block can start inside one. */
static void advise(uint8_t *start, size_t size, int advice)
{
    const size_t lead = (uintptr_t)start % (uintptr_t)getpagesize();
    (void)madvise(start - lead, lead + size, advice);
}

void jr_range_populate(struct jr_range range)
{
    for (size_t done = 0; done < range.size; done += POPULATE_STEP)
        advise(jr_range_start(range) + done, JR_MIN(range.size - done, (size_t)POPULATE_STEP),
               MADV_POPULATE_WRITE);
}

void jr_range_evict(struct jr_range range)
{
    advise(jr_range_start(range), range.size, MADV_DONTNEED);
}
