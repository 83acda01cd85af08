#include "trace/raw/file.h"

#include "base/files.h"
#include "base/mapping.h"
#include "format/blocks.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* Reading a byte maps at least so many around it, and at most a large page. */
    FAULT_AROUND = 64 << 10,
    LARGE_PAGE = 2 << 20,
    /* Giving pages back interrupts every core, so it waits for this much. */
    UNMAP_STRIDE = 1 << 20,
};

/* A file's mapping, which its streams share. */
struct jr_file_view {
    struct jr_mapping *mapping;
    size_t users;
    atomic_bool has_shrunk;
    /* Since pages were last given back: about how much was read, and between which offsets. */
    size_t passed, low, high;
};

static atomic_bool any_has_shrunk;

void jr_raw_file_mark_damaged(struct jr_raw_file *file, enum jr_status damage, size_t offset)
{
    if (file->damage != JR_OK)
        return;
    file->damage = damage;
    file->damage_offset = offset;
}

bool jr_raw_file_report(const struct jr_raw_file *file, struct jr_error *error)
{
    if (file->damage != JR_OK)
        jr_fail(error, file->damage,
                "%s: %s at offset %zu; the rest was read, so copy it again if you can", file->path,
                file->damage == JR_ERROR_CUT ? "cut short" : "damaged", file->damage_offset);
    return file->damage != JR_OK;
}

/* A gap in the sequence is damage; space that holds no block need not be. */
static void check_sequence(struct jr_raw_file *file, uint32_t first_block)
{
    const struct jr_block_place *blocks = file->blocks.items;
    if ((uint32_t)blocks[0].sequence != first_block && file->overwritten_events == 0)
        jr_raw_file_mark_damaged(file, JR_ERROR_DAMAGED, 0);
    for (size_t i = 1; i < file->blocks.count; i++)
        if (blocks[i].sequence != blocks[i - 1].sequence + 1)
            jr_raw_file_mark_damaged(file, JR_ERROR_DAMAGED, blocks[i - 1].end + JR_BLOCK_TAIL);
}

/* The size is taken afresh, since a running JVM may have added to the file since it was opened. */
static bool is_shorter_than(int descriptor, uint64_t size)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && (uint64_t)status.st_size < size;
}

/* Fixes where the last block's records end, so that every pass sees the same ones. */
static void find_end(struct jr_raw_file *file)
{
    struct jr_block_place *last = &file->blocks.items[file->blocks.count - 1];
    struct jr_reader reader = jr_block_reader(file, file->blocks.count - 1);
    const uint8_t *end = reader.at;
    file->last_ticks = last->ticks;
    uint8_t first_byte = 0;
    for (uint64_t delta = 0; end < reader.end; end = reader.at, file->last_ticks += delta) {
        first_byte = __atomic_load_n(end, __ATOMIC_RELAXED);
        if (first_byte == 0 || !jr_block_skip(&reader, &delta))
            break;
    }
    /* A bad record stays, for whoever reads it to report. */
    if (first_byte == 0)
        last->end = (size_t)(end - file->bytes);
    jr_raw_file_pass(file, file->bytes + last->start, end, true);
}

/* What is wrong with the whole file is wrong with each of its streams. */
static void check_file(struct jr_raw_file *file, int descriptor, const struct jr_block_list *list,
                       uint64_t least_size)
{
    if (list->damage_offset != UINT64_MAX)
        jr_raw_file_mark_damaged(file, JR_ERROR_DAMAGED, list->damage_offset);
    if (list->end != file->size ||
        (least_size > file->size && is_shorter_than(descriptor, least_size)))
        jr_raw_file_mark_damaged(file, JR_ERROR_CUT, file->size);
}

static bool take_blocks(struct jr_raw_file *file, const struct jr_listed_block *blocks,
                        size_t count, struct jr_raw_access access)
{
    for (size_t i = 0; i < count; i++) {
        const struct jr_raw_block *header = &blocks[i].header;
        /* The listing missed a block that was added behind it. */
        if (access.is_growing && i > 0 && header->sequence != blocks[i - 1].header.sequence + 1)
            break;
        const size_t start = blocks[i].offset + header->identity.header_size;
        const size_t end = JR_MIN(blocks[i].offset + header->size, file->size) - JR_BLOCK_TAIL;
        const bool is_spare =
            access.first_block != 0 && jr_raw_block_is_before(header->sequence, access.first_block);
        if (start < end && !is_spare &&
            !JR_PUSH(file->blocks,
                     (struct jr_block_place){header->sequence, header->ticks, start, end}))
            return false;
        file->dropped_calls = JR_MAX(file->dropped_calls, header->dropped_calls);
        file->overwritten_events = JR_MAX(file->overwritten_events, header->overwritten_events);
    }
    if (file->blocks.count > 0) {
        check_sequence(file, access.first_block);
        find_end(file);
    }
    return true;
}

static void note_shrinking(void *view)
{
    ((struct jr_file_view *)view)->has_shrunk = any_has_shrunk = true;
}

static void leave_view(struct jr_file_view *view)
{
    if (view == NULL || --view->users > 0)
        return;
    if (view->mapping != NULL)
        jr_mapping_close(view->mapping);
    free(view);
}

static bool add_streams(jr_raw_files *streams, int descriptor, const char *path,
                        const struct jr_block_list *list, struct jr_raw_access access,
                        struct jr_file_view *view)
{
    for (size_t i = 0; i < list->blocks.count; i++)
        access.least_size = JR_MAX(access.least_size, list->blocks.items[i].header.file_size);
    size_t first = 0;
    do {
        if (!JR_PUSH(*streams, (struct jr_raw_file){0}))
            return false;
        struct jr_raw_file *file = &streams->items[streams->count - 1];
        *file = (struct jr_raw_file){.path = strdup(path),
                                     .view = view,
                                     .bytes = view->mapping != NULL ? view->mapping->start : NULL,
                                     .size = list->file_size};
        view->users++;
        check_file(file, descriptor, list, access.least_size);
        const size_t count = jr_blocks_of_stream(list, first);
        if (file->path == NULL ||
            (count > 0 && !take_blocks(file, &list->blocks.items[first], count, access)))
            return false;
        first += count;
    } while (first < list->blocks.count);
    return true;
}

static bool map_streams(jr_raw_files *streams, int descriptor, const char *path,
                        struct jr_raw_access access, struct jr_error *error)
{
    struct jr_file_view *view = calloc(1, sizeof *view);
    if (view == NULL)
        return jr_fail_memory(error);
    view->users = 1;
    struct jr_block_list list;
    const bool is_listed = jr_blocks_list(&list, descriptor, access.uid);
    if (is_listed && list.blocks.count > 0 &&
        (view->mapping = jr_mapping_open(descriptor, 0, list.file_size, PROT_READ, note_shrinking,
                                         view)) == NULL)
        jr_fail(error, JR_ERROR_SYSTEM,
                "%s: cannot map: %m; raise ulimit -v, or merge fewer JVMs at once", path);
    else if (!is_listed || !add_streams(streams, descriptor, path, &list, access, view))
        jr_fail_memory(error);
    else
        jr_raw_file_unmap_pages(&streams->items[streams->count - 1]);
    free(list.blocks.items);
    leave_view(view);
    return !jr_failed(error);
}

bool jr_raw_streams_open(jr_raw_files *streams, int descriptor, const char *path,
                         struct jr_raw_access access, struct jr_error *error)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return jr_fail(error, JR_ERROR_FOREIGN, "%s: not a regular file; move it away", path);
    if (!access.copy)
        return map_streams(streams, descriptor, path, access, error);
    const int scratch = jr_scratch_open(error);
    if (scratch < 0)
        return false;
    if (jr_blocks_copy(
            &(struct jr_block_copy){descriptor, scratch, access.uid, .last_ticks = UINT64_MAX}))
        map_streams(streams, scratch, path, (struct jr_raw_access){.uid = access.uid}, error);
    else
        jr_scratch_fail(error);
    (void)close(scratch);
    return !jr_failed(error);
}

bool jr_raw_file_open(struct jr_raw_file *file, int descriptor, const char *path,
                      struct jr_raw_access access, struct jr_error *error)
{
    jr_raw_files chains = {0};
    const bool is_open = jr_raw_streams_open(&chains, descriptor, path, access, error);
    *file = chains.count > 0 ? chains.items[0] : (struct jr_raw_file){0};
    for (size_t i = 1; i < chains.count; i++) {
        jr_raw_file_mark_damaged(file, JR_ERROR_DAMAGED, 0);
        jr_raw_file_close(&chains.items[i]);
    }
    free(chains.items);
    return is_open;
}

bool jr_raw_files_may_have_shrunk(void)
{
    return any_has_shrunk;
}

bool jr_raw_file_check(const struct jr_raw_file *file, struct jr_error *error)
{
    return file->view == NULL || !file->view->has_shrunk ||
           jr_fail(error, JR_ERROR_CUT,
                   "%s: was shortened while it was being read, or its disk failed; try again",
                   file->path);
}

void jr_raw_file_unmap_pages(const struct jr_raw_file *file)
{
    if (file->bytes != NULL)
        (void)madvise((void *)file->bytes, file->size, MADV_DONTNEED);
}

void jr_raw_file_pass(const struct jr_raw_file *file, const uint8_t *from, const uint8_t *to,
                      bool is_one_of_many)
{
    struct jr_file_view *view = file->view;
    const size_t low = (size_t)(JR_MIN(from, to) - file->bytes);
    const size_t high = (size_t)(JR_MAX(from, to) - file->bytes);
    view->low = view->passed == 0 ? low : JR_MIN(view->low, low);
    view->high = view->passed == 0 ? high : JR_MAX(view->high, high);
    view->passed += high - low + (is_one_of_many ? FAULT_AROUND : 0);
    /* Thousands of files that each kept a stride would add up. */
    if (view->passed < UNMAP_STRIDE && !(is_one_of_many && view->users == 1))
        return;
    const size_t start = view->low / LARGE_PAGE * LARGE_PAGE;
    const size_t end = JR_MIN((view->high / LARGE_PAGE + 1) * LARGE_PAGE, file->size);
    (void)madvise((void *)(file->bytes + start), end - start, MADV_DONTNEED);
    view->passed = 0;
}

void jr_raw_file_close(struct jr_raw_file *file)
{
    leave_view(file->view);
    free(file->blocks.items);
    free(file->path);
    *file = (struct jr_raw_file){0};
}
