#include "tests/core/raw_writer.h"

#include "base/files.h"
#include "format/limits.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    USUAL_BLOCK = 1 << 15,
    SWITCH_ROOM = 64
};

static bool write_block(struct jr_raw_writer *writer)
{
    jr_bytes *block = &writer->block;
    if (block->count == 0)
        return true;
    const uint64_t size = (block->count + JR_BLOCK_TAIL + JR_BLOCK_ALIGNMENT - 1) /
                          JR_BLOCK_ALIGNMENT * JR_BLOCK_ALIGNMENT;
    if (!JR_EXTEND(*block, size))
        return false;
    memcpy(block->items + offsetof(struct jr_raw_block, size), &size, sizeof size);
    block->count = 0;
    return jr_write_all(writer->descriptor, block->items, size);
}

static bool make_room(struct jr_raw_writer *writer, const struct jr_event *event)
{
    const size_t needed = SWITCH_ROOM + jr_record_bound(event);
    if (writer->block.count + needed > USUAL_BLOCK && !write_block(writer))
        return false;
    if (writer->block.count == 0) {
        struct jr_raw_block header = {.identity = {.version = JR_FORMAT_VERSION,
                                                   .header_size = sizeof header,
                                                   .uid = writer->uid},
                                      .sequence = (writer->blocks += 1 + writer->has_skipped) - 1,
                                      .overwritten_events = writer->overwritten_events,
                                      .ticks = writer->ticks};
        memcpy(header.identity.magic, JR_BLOCK_MAGIC, sizeof header.identity.magic);
        writer->author = 0;
        writer->has_skipped = false;
        if (!jr_bytes_append(&writer->block, &header, sizeof header))
            return false;
    }
    return JR_RESERVE(writer->block, writer->block.count + needed);
}

static uint8_t *put(uint8_t *out, const struct jr_event *event, uint64_t delta)
{
    if (delta < JR_SHORT_DELTA_LIMIT && event->kind == JR_EVENT_ENTER && event->enter.receiver == 0)
        return jr_raw_put_entry(out, event->enter.method, delta);
    if (delta < JR_SHORT_DELTA_LIMIT && event->kind == JR_EVENT_EXIT &&
        event->exit.how == JR_EXIT_RETURN)
        return jr_raw_put_return(out, delta);
    return jr_record_put(out, event, delta);
}

static void follow_depth(struct jr_raw_author *author, const struct jr_event *event)
{
    if (event->kind == JR_EVENT_ENTER)
        author->depth++;
    else if (event->kind == JR_EVENT_EXIT && author->depth > 0)
        author->depth--;
}

bool jr_raw_write(struct jr_raw_writer *writer, struct jr_raw_author *author,
                  const struct jr_event *event)
{
    if (writer->blocks == 0 || writer->has_skipped)
        writer->ticks = event->time;
    if (!make_room(writer, event))
        return false;
    uint8_t *out = writer->block.items + writer->block.count;
    uint64_t delta = event->time - JR_MIN(event->time, writer->ticks);
    writer->ticks += delta;
    if (author != NULL && writer->author != author->id + 1) {
        const struct jr_event change = {
            .kind = JR_EVENT_SWITCH, .switch_to = {author->id, author->sequence++, author->depth}};
        out = put(out, &change, delta);
        writer->author = author->id + 1;
        delta = 0;
    }
    writer->block.count = (size_t)(put(out, event, delta) - writer->block.items);
    if (author != NULL)
        follow_depth(author, event);
    return true;
}

bool jr_raw_skip(struct jr_raw_writer *writer, struct jr_raw_author *author,
                 const struct jr_event *event, bool is_overwritten)
{
    author->sequence++;
    follow_depth(author, event);
    writer->overwritten_events += is_overwritten;
    writer->has_skipped = true;
    return write_block(writer);
}

bool jr_raw_writer_finish(struct jr_raw_writer *writer)
{
    const bool written = write_block(writer);
    free(writer->block.items);
    writer->block = (jr_bytes){0};
    return written;
}
