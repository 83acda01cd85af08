#include "trace/raw/file.h"

#include "base/files.h"
#include "format/limits.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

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

static bool read_header(int descriptor, size_t offset, struct jr_raw_block *header)
{
    return pread(descriptor, header, sizeof *header, (off_t)offset) == (ssize_t)sizeof *header;
}

static bool is_block(const struct jr_raw_block *header, uint64_t uid)
{
    return memcmp(header->identity.magic, JR_BLOCK_MAGIC, JR_MAGIC_SIZE) == 0 &&
           header->identity.uid == uid && header->identity.version >= 1 &&
           header->identity.version <= JR_FORMAT_VERSION &&
           header->size % JR_BLOCK_ALIGNMENT == 0 && header->size <= JR_MAX_BLOCK &&
           header->identity.header_size >=
               (header->identity.version == 1 ? JR_BLOCK_HEADER_V1 : sizeof *header) &&
           header->identity.header_size + (uint64_t)JR_BLOCK_TAIL <= header->size;
}

static int compare_blocks(const void *a, const void *b)
{
    const struct jr_block_place *first = a;
    const struct jr_block_place *second = b;
    const int order = jr_compare(first->sequence, second->sequence);
    return order != 0 ? order : jr_compare(first->start, second->start);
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

/* Headers are read, not mapped, so that listing a large file costs no memory. */
static bool list_blocks(struct jr_raw_file *file, int descriptor, struct jr_raw_access access)
{
    const uint64_t uid = access.uid;
    struct jr_raw_block header;
    size_t offset = 0;
    uint64_t stored_size = 0;
    while (offset + sizeof header <= file->size && read_header(descriptor, offset, &header)) {
        if (!is_block(&header, uid)) {
            if (header.identity.uid == uid && header.identity.magic[0] != '\0')
                jr_raw_file_mark_damaged(file, JR_ERROR_DAMAGED, offset);
            offset += JR_BLOCK_ALIGNMENT;
            continue;
        }
        const size_t start = offset + header.identity.header_size;
        offset += header.size;
        const size_t end = JR_MIN(offset, file->size) - JR_BLOCK_TAIL;
        const bool is_spare =
            access.first_block != 0 && jr_raw_block_is_before(header.sequence, access.first_block);
        if (start < end && !is_spare &&
            !JR_PUSH(file->blocks,
                     (struct jr_block_place){header.sequence, header.ticks, start, end}))
            return false;
        file->dropped_calls = JR_MAX(file->dropped_calls, header.dropped_calls);
        file->overwritten_events = JR_MAX(file->overwritten_events, header.overwritten_events);
        if (header.identity.version > 1)
            stored_size = JR_MAX(stored_size, header.file_size);
    }
    if (offset != file->size ||
        (stored_size > file->size && is_shorter_than(descriptor, stored_size)))
        jr_raw_file_mark_damaged(file, JR_ERROR_CUT, file->size);
    if (file->blocks.count > 0) {
        qsort(file->blocks.items, file->blocks.count, sizeof *file->blocks.items, compare_blocks);
        check_sequence(file, access.first_block);
    }
    return true;
}

/* Fixes where the last block's records end, so that every pass sees the same ones. */
static void find_end(struct jr_raw_file *file)
{
    struct jr_block_place *last = &file->blocks.items[file->blocks.count - 1];
    struct jr_reader reader = jr_block_reader(file, file->blocks.count - 1);
    file->last_ticks = last->ticks;
    while (reader.at < reader.end && *reader.at != 0) {
        struct jr_event event;
        const struct jr_short_call call = jr_raw_get_call(reader.at);
        uint64_t delta = call.delta;
        reader.at += call.size;
        if (call.size == 0 && !jr_record_get(&reader, &event, &delta, &(struct jr_unknown){0}))
            return;
        file->last_ticks += delta;
    }
    last->end = JR_MIN(last->end, (size_t)(reader.at - file->bytes));
}

static bool map_file(struct jr_raw_file *file, int descriptor, struct jr_raw_access access,
                     struct jr_error *error)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return jr_fail(error, JR_ERROR_FOREIGN, "%s: not a regular file; move it away", file->path);
    file->size = (size_t)status.st_size;
    if (!list_blocks(file, descriptor, access))
        return jr_fail_memory(error);
    if (file->blocks.count == 0)
        return true;
    void *bytes = mmap(NULL, file->size, PROT_READ, MAP_SHARED, descriptor, 0);
    if (bytes == MAP_FAILED)
        return jr_fail(error, JR_ERROR_SYSTEM,
                       "%s: cannot map: %m; raise ulimit -v, or merge fewer JVMs at once",
                       file->path);
    file->bytes = bytes;
    find_end(file);
    jr_raw_file_unmap_pages(file);
    return true;
}

/* Copies, oldest first, each block that is still the same one after it was read. */
static bool copy_blocks(const struct jr_raw_file *file, int descriptor, int scratch)
{
    size_t kept = 0;
    for (size_t i = 0; i < file->blocks.count; i++) {
        const size_t offset = file->blocks.items[i].start / JR_BLOCK_ALIGNMENT * JR_BLOCK_ALIGNMENT;
        struct jr_raw_block before;
        struct jr_raw_block after;
        const bool present = read_header(descriptor, offset, &before) &&
                             before.sequence == file->blocks.items[i].sequence &&
                             before.size <= file->size - offset;
        if (present && !jr_write_all(scratch, file->bytes + offset, before.size))
            return false;
        jr_raw_file_unmap_pages(file);
        /* What is older than a block that was written over is of no use either. */
        const bool whole = present && read_header(descriptor, offset, &after) &&
                           after.sequence == before.sequence && after.identity.magic[0] != '\0';
        kept = whole ? kept + before.size : 0;
        if (lseek(scratch, (off_t)kept, SEEK_SET) < 0)
            return false;
    }
    return ftruncate(scratch, (off_t)kept) == 0;
}

/* Fills `scratch` with what stays still for long enough. Returns how much the ring has lost. */
static uint64_t copy_file(int descriptor, const char *path, struct jr_raw_access access,
                          int scratch, struct jr_error *error)
{
    struct jr_raw_file changing = {.path = strdup(path)};
    if (changing.path == NULL)
        jr_fail_memory(error);
    else if (map_file(&changing, descriptor, access, error) &&
             !copy_blocks(&changing, descriptor, scratch))
        jr_scratch_fail(error);
    const uint64_t overwritten_events = changing.overwritten_events;
    jr_raw_file_close(&changing);
    return overwritten_events;
}

bool jr_raw_file_open(struct jr_raw_file *file, int descriptor, const char *path,
                      struct jr_raw_access access, struct jr_error *error)
{
    enum {
        ATTEMPTS = 8
    };
    *file = (struct jr_raw_file){.path = strdup(path)};
    if (file->path == NULL)
        return jr_fail_memory(error);
    if (!access.copy)
        return map_file(file, descriptor, access, error);

    const int scratch = jr_scratch_open(error);
    if (scratch < 0)
        return false;
    /* A small ring can lap a reader that is kept from its CPU, and then nothing was copied. */
    size_t attempts = 0;
    do
        file->overwritten_events = copy_file(descriptor, path, access, scratch, error);
    while (!jr_failed(error) && file->overwritten_events > 0 && lseek(scratch, 0, SEEK_CUR) == 0 &&
           ++attempts < ATTEMPTS);
    if (!jr_failed(error))
        map_file(file, scratch, access, error);
    (void)close(scratch);
    return !jr_failed(error);
}

void jr_raw_file_unmap_pages(const struct jr_raw_file *file)
{
    if (file->bytes != NULL)
        (void)madvise((void *)file->bytes, file->size, MADV_DONTNEED);
}

void jr_raw_file_close(struct jr_raw_file *file)
{
    if (file->bytes != NULL)
        (void)munmap((void *)file->bytes, file->size);
    free(file->blocks.items);
    free(file->path);
    *file = (struct jr_raw_file){0};
}
