#include "format/blocks.h"

#include "base/disk.h"
#include "base/files.h"
#include "format/limits.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* A small ring can lap a reader that is kept from its CPU. */
    ATTEMPTS_AT_A_STREAM = 8
};

static bool read_header(int descriptor, uint64_t offset, struct jr_raw_block *header)
{
    if (pread(descriptor, header, sizeof *header, (off_t)offset) != (ssize_t)sizeof *header)
        return false;
    if (header->identity.version == 1)
        header->file_size = 0;
    if (header->identity.header_size < sizeof *header)
        header->stream = 0;
    return true;
}

static bool is_block(const struct jr_raw_block *header, uint64_t uid)
{
    return memcmp(header->identity.magic, JR_BLOCK_MAGIC, JR_MAGIC_SIZE) == 0 &&
           header->identity.uid == uid && header->identity.version >= 1 &&
           header->identity.version <= JR_FORMAT_VERSION &&
           header->size % JR_BLOCK_ALIGNMENT == 0 && header->size <= JR_MAX_BLOCK &&
           header->identity.header_size >=
               (header->identity.version == 1 ? JR_BLOCK_HEADER_V1 : JR_BLOCK_HEADER_V2) &&
           header->identity.header_size + (uint64_t)JR_BLOCK_TAIL <= header->size;
}

static int compare_blocks(const void *a, const void *b)
{
    const struct jr_listed_block *first = a;
    const struct jr_listed_block *second = b;
    int order = jr_compare(first->header.stream, second->header.stream);
    if (order == 0)
        order = jr_compare(first->header.sequence, second->header.sequence);
    return order != 0 ? order : jr_compare(first->offset, second->offset);
}

bool jr_blocks_list(struct jr_block_list *list, int descriptor, uint64_t uid)
{
    struct stat status;
    *list = (struct jr_block_list){.damage_offset = UINT64_MAX};
    if (fstat(descriptor, &status) != 0)
        return false;
    list->file_size = (uint64_t)status.st_size;
    struct jr_raw_block header;
    while (list->end + sizeof header <= list->file_size &&
           read_header(descriptor, list->end, &header)) {
        if (!is_block(&header, uid)) {
            if (header.identity.uid == uid && header.identity.magic[0] != '\0')
                list->damage_offset = JR_MIN(list->damage_offset, list->end);
            list->end += JR_BLOCK_ALIGNMENT;
            continue;
        }
        if (!JR_PUSH(list->blocks, (struct jr_listed_block){header, list->end}))
            return false;
        list->end += header.size;
    }
    if (list->blocks.count > 0)
        qsort(list->blocks.items, list->blocks.count, sizeof *list->blocks.items, compare_blocks);
    return true;
}

size_t jr_blocks_of_stream(const struct jr_block_list *list, size_t first)
{
    const struct jr_listed_block *blocks = list->blocks.items;
    size_t end = first;
    while (end < list->blocks.count && blocks[end].header.stream == blocks[first].header.stream)
        end++;
    return end - first;
}

bool jr_block_read(int descriptor, const struct jr_listed_block *block, jr_bytes *bytes)
{
    const struct jr_raw_block *before = &block->header;
    struct jr_raw_block after;
    if (!JR_RESERVE(*bytes, before->size) || pread(descriptor, bytes->items, before->size,
                                                   (off_t)block->offset) != (ssize_t)before->size)
        return false;
    bytes->count = before->size;
    atomic_thread_fence(memory_order_acquire);
    return read_header(descriptor, block->offset, &after) &&
           is_block(&after, before->identity.uid) && after.stream == before->stream &&
           after.sequence == before->sequence;
}

bool jr_block_skip(struct jr_reader *reader, uint64_t *delta)
{
    /* The writer stores a record's first byte last, and may be at work on another core. */
    if (reader->at >= reader->end || __atomic_load_n(reader->at, __ATOMIC_ACQUIRE) == 0)
        return false;
    const struct jr_short_call call = jr_raw_get_call(reader->at);
    struct jr_event event;
    *delta = call.delta;
    reader->at += call.size;
    return call.size != 0 || jr_record_get(reader, &event, delta, &(struct jr_unknown){0});
}

struct copier {
    const struct jr_block_copy *copy;
    uint64_t size; /* of what has been written */
    jr_bytes bytes, earlier_bytes;
};

/*
 * A stream's last block may be in use, and a copy reads its bytes in no certain order. So it is
 * read twice, and ends before the first record that differs or is too late.
 */
static bool read_last_block(struct copier *copier, const struct jr_listed_block *block)
{
    const struct jr_block_copy *copy = copier->copy;
    if (!jr_block_read(copy->from, block, &copier->earlier_bytes) ||
        !jr_block_read(copy->from, block, &copier->bytes))
        return false;
    uint8_t *bytes = copier->bytes.items;
    size_t end = block->header.identity.header_size;
    struct jr_reader reader = jr_reader_of(bytes + end, block->header.size - end - JR_BLOCK_TAIL);
    for (uint64_t ticks = block->header.ticks, delta = 0; jr_block_skip(&reader, &delta);) {
        const size_t next = (size_t)(reader.at - bytes);
        ticks += delta;
        if (ticks > copy->last_ticks ||
            memcmp(bytes + end, copier->earlier_bytes.items + end, next - end) != 0)
            break;
        end = next;
    }
    memset(bytes + end, 0, block->header.size - end);
    return true;
}

/* Reads the headers in a stream's places again, since a ring reuses them. Returns those it keeps.
 */
static size_t refresh(const struct jr_block_copy *copy, struct jr_listed_block *blocks,
                      size_t count)
{
    const uint64_t stream = blocks[0].header.stream;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct jr_listed_block block = {.offset = blocks[i].offset};
        if (read_header(copy->from, block.offset, &block.header) &&
            is_block(&block.header, copy->uid) && block.header.stream == stream) {
            blocks[i] = blocks[kept];
            blocks[kept++] = block;
        }
    }
    qsort(blocks, kept, sizeof *blocks, compare_blocks);
    return kept;
}

/* Where the longest run of blocks that follow one another ends. */
static size_t end_of_longest_run(const struct jr_listed_block *blocks, size_t count)
{
    size_t end = 0;
    for (size_t i = 0, length = 0, longest = 0; i < count; i++) {
        const bool follows =
            i > 0 && blocks[i].header.sequence == blocks[i - 1].header.sequence + 1;
        length = follows ? length + 1 : 1;
        if (length > longest) {
            longest = length;
            end = i + 1;
        }
    }
    return end;
}

/* The newest block goes first, since a ring writes over the oldest. */
static bool copy_stream(struct copier *copier, const struct jr_listed_block *blocks, size_t count)
{
    const struct jr_block_copy *copy = copier->copy;
    const struct jr_raw_block *latest = &blocks[count - 1].header;
    const struct jr_raw_block *oldest = NULL;
    size_t end = end_of_longest_run(blocks, count);
    while (end > 0 && blocks[end - 1].header.ticks > copy->last_ticks)
        end--;
    for (size_t i = end; i-- > 0;) {
        const bool is_last = i + 1 == end;
        if ((!is_last && blocks[i].header.sequence + 1 != blocks[i + 1].header.sequence) ||
            !(is_last && !copy->holds_counters
                  ? read_last_block(copier, &blocks[i])
                  : jr_block_read(copy->from, &blocks[i], &copier->bytes)))
            break;
        struct jr_raw_block *header = (struct jr_raw_block *)copier->bytes.items;
        header->overwritten_events = latest->overwritten_events;
        oldest = &blocks[i].header;
        if (copy->spares_disk &&
            (errno = jr_reserve_on_disk(copy->to, copier->size, header->size)) != 0)
            return false;
        copier->size += header->size;
        if (header->identity.version > 1)
            header->file_size = copier->size;
        if (!jr_write_all(copy->to, header, copier->bytes.count))
            return false;
    }
    if (oldest == NULL || oldest->sequence == 0 || latest->overwritten_events > 0)
        return true;
    /* The ring began to wrap during the copy, which a reader must not take for damage. */
    const uint64_t some = 1;
    return pwrite(copy->to, &some, sizeof some,
                  (off_t)(copier->size - oldest->size +
                          offsetof(struct jr_raw_block, overwritten_events))) == sizeof some;
}

bool jr_blocks_copy(const struct jr_block_copy *copy)
{
    struct copier copier = {.copy = copy};
    struct jr_block_list list;
    bool is_written = jr_blocks_list(&list, copy->from, copy->uid);
    for (size_t first = 0, count = 0; is_written && first < list.blocks.count; first += count) {
        struct jr_listed_block *blocks = &list.blocks.items[first];
        const uint64_t size_before = copier.size;
        count = jr_blocks_of_stream(&list, first);
        for (size_t i = 0; i < ATTEMPTS_AT_A_STREAM && is_written && copier.size == size_before;
             i++) {
            const size_t present = refresh(copy, blocks, count);
            is_written = present == 0 || copy_stream(&copier, blocks, present);
        }
    }
    free(list.blocks.items);
    free(copier.bytes.items);
    free(copier.earlier_bytes.items);
    return is_written;
}
