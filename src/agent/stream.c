#include "agent/stream.h"

#include "agent/clock.h"
#include "base/array.h"
#include "format/limits.h"

#include <stdlib.h>

enum {
    /* Of any record, without its text. */
    RECORD_BOUND = 1 + JR_MAX_VARINT * (3 + JR_MAX_FIELDS),
    LONGEST_SHORT_CALL = 6,
    METHOD_BOUND = 4,
    METHODS_PER_PIECE = 1024,
    /* A stack is written again once this many times its size has been written since. */
    STACK_SPACING = 20,
    FIRST_CAPACITY = 16,
};

void jr_stream_switch(struct jr_stream *stream, struct jr_track *track)
{
    if (stream->track == track)
        return;
    if (stream->limit != NULL)
        stream->track->ticks = stream->ticks;
    stream->track = track;
    stream->limit = NULL;
}

static void append(struct jr_stream *stream, const struct jr_event *event, uint64_t ticks)
{
    stream->file.at = jr_record_put(stream->file.at, event, ticks - stream->ticks);
    stream->ticks = ticks;
}

static void append_switch(struct jr_stream *stream, uint64_t ticks)
{
    struct jr_track *track = stream->track;
    append(stream,
           &(struct jr_event){.kind = JR_EVENT_SWITCH,
                              .switch_to = {track->id, track->switches++, track->depth}},
           ticks);
    stream->limit = stream->file.end - LONGEST_SHORT_CALL;
}

static void append_stack(struct jr_stream *stream)
{
    const struct jr_track *track = stream->track;
    for (uint32_t first = 0; first < track->depth; first += METHODS_PER_PIECE) {
        uint8_t methods[METHODS_PER_PIECE * METHOD_BOUND];
        uint8_t *end = methods;
        for (uint32_t i = first; i < JR_MIN(first + METHODS_PER_PIECE, track->depth); i++)
            end = jr_put_varint(end, track->methods[i]);
        append(stream,
               &(struct jr_event){.kind = JR_EVENT_STACK,
                                  .stack = {first, track->depth},
                                  .text = (const char *)methods,
                                  .text_length = (uint32_t)(end - methods)},
               stream->ticks);
    }
}

/* The room for a stack at the start of the next block; zero if none is due. */
static size_t stack_room(const struct jr_stream *stream)
{
    const size_t depth = stream->track->depth;
    const size_t room =
        depth * METHOD_BOUND + (depth + METHODS_PER_PIECE - 1) / METHODS_PER_PIECE * RECORD_BOUND;
    const bool due = stream->file.size - stream->size_at_last_stack >= STACK_SPACING * room;
    return due && room <= JR_MAX_BLOCK / 2 ? room : 0;
}

static bool start_block(struct jr_stream *stream, size_t room, uint64_t ticks)
{
    const size_t for_stack = stack_room(stream);
    const uint64_t start = stream->file.size;
    if (!jr_store_extend(stream->store, &stream->file, room + for_stack, ticks))
        return false;
    stream->ticks = ticks;
    append_switch(stream, ticks);
    if (for_stack > 0) {
        append_stack(stream);
        stream->size_at_last_stack = start;
    }
    return true;
}

/* Makes room for a record of the stream's thread, and gives its time. */
static bool prepare(struct jr_stream *stream, size_t text_length, uint64_t *ticks)
{
    if (jr_store_halted(stream->store))
        return false;
    const uint64_t now = jr_clock_ticks();
    const uint64_t earliest = JR_MAX(stream->ticks, stream->track->ticks);
    *ticks = JR_MAX(now, earliest);

    const size_t room = (size_t)2 * RECORD_BOUND + text_length;
    if ((uintptr_t)stream->file.end - (uintptr_t)stream->file.at < room)
        return start_block(stream, room, *ticks);
    if (stream->limit == NULL)
        append_switch(stream, *ticks);
    return true;
}

void jr_stream_put(struct jr_stream *stream, const struct jr_event *event)
{
    uint64_t ticks;
    if (prepare(stream, event->text_length, &ticks))
        append(stream, event, ticks);
    else
        jr_store_lose(stream->store, 1);
}

static bool make_room_for_call(struct jr_track *track)
{
    if (track->depth < track->capacity)
        return true;
    const uint32_t capacity = JR_MAX(2 * track->capacity, (uint32_t)FIRST_CAPACITY);
    uint32_t *methods =
        capacity > JR_MAX_DEPTH ? NULL : reallocarray(track->methods, capacity, sizeof *methods);
    if (methods == NULL)
        return false;
    track->methods = methods;
    track->capacity = capacity;
    return true;
}

int32_t jr_stream_enter(struct jr_stream *stream, uint32_t method, uint64_t receiver)
{
    struct jr_track *track = stream->track;
    uint64_t ticks;
    if (!make_room_for_call(track) || !prepare(stream, 0, &ticks)) {
        jr_store_lose(stream->store, 2); /* its exit too */
        return -1;
    }
    if (receiver == 0 && ticks - stream->ticks < JR_SHORT_DELTA_LIMIT)
        stream->file.at = jr_raw_put_entry(stream->file.at, method, ticks - stream->ticks);
    else
        append(stream, &(struct jr_event){.kind = JR_EVENT_ENTER, .enter = {method, receiver}},
               ticks);
    stream->ticks = ticks;
    track->methods[track->depth] = method;
    return (int32_t)track->depth++;
}

void jr_stream_exit(struct jr_stream *stream, enum jr_exit how)
{
    uint64_t ticks = stream->ticks;
    if (!prepare(stream, 0, &ticks))
        jr_store_lose(stream->store, 1);
    else if (how == JR_EXIT_RETURN && ticks - stream->ticks < JR_SHORT_DELTA_LIMIT)
        stream->file.at = jr_raw_put_return(stream->file.at, ticks - stream->ticks);
    else
        append(stream, &(struct jr_event){.kind = JR_EVENT_EXIT, .exit = {how}}, ticks);
    stream->ticks = ticks;
    stream->track->depth--;
}

void jr_stream_unwind(struct jr_stream *stream, uint32_t depth)
{
    while (stream->track->depth > depth)
        jr_stream_exit(stream, JR_EXIT_INFERRED);
}
