#include "agent/writer/stream.h"

#include "agent/writer/clock.h"
#include "base/array.h"
#include "format/limits.h"

#include <stdlib.h>

enum {
    METHOD_BOUND = 4,
    METHODS_PER_PIECE = 1024,
    /* A stack is written again once this many times its size has been written since. */
    STACK_SPACING = 20,
    /* In a ring any record may become the oldest, so a stack this shallow follows each switch. */
    SHALLOW_STACK = 256,
    /* And a deeper one is written at least so often in a lap. */
    STACKS_PER_LAP = 4,
    FIRST_CAPACITY = 16,
};

void jr_stream_switch(struct jr_stream *stream, struct jr_track *track)
{
    if (stream->track == track)
        return;
    if (stream->limit != NULL)
        stream->track->ticks = stream->ticks;
    stream->track = track;
    stream->marked = 0;
    stream->limit = NULL;
}

static void append(struct jr_stream *stream, const struct jr_event *event, uint64_t ticks)
{
    stream->chain.at = jr_record_put(stream->chain.at, event, ticks - stream->ticks);
    stream->ticks = ticks;
    stream->marked = 0;
}

static void append_switch(struct jr_stream *stream, uint64_t ticks)
{
    struct jr_track *track = stream->track;
    append(stream,
           &(struct jr_event){.kind = JR_EVENT_SWITCH,
                              .switch_to = {track->id, track->switches++, track->depth}},
           ticks);
    track->has_gap = false;
    stream->limit = stream->chain.end - JR_LONGEST_SHORT_CALL;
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

static size_t stack_bound(size_t depth)
{
    return depth * METHOD_BOUND +
           (depth + METHODS_PER_PIECE - 1) / METHODS_PER_PIECE * JR_RECORD_BOUND;
}

static bool stack_follows_switch(const struct jr_stream *stream)
{
    return stream->track->has_gap ||
           (stream->store->modes.ring_size != 0 && stream->track->depth <= SHALLOW_STACK);
}

/* The room for a stack at the start of the next block; zero if none is due. */
static size_t stack_room(const struct jr_stream *stream)
{
    const size_t room = stack_bound(stream->track->depth);
    const uint64_t lap = stream->store->modes.ring_size != 0
                             ? JR_MIN(stream->store->modes.ring_size, stream->chain.held)
                             : UINT64_MAX;
    const uint64_t spacing = JR_MIN(STACK_SPACING * room, lap / STACKS_PER_LAP);
    const bool due = stream->chain.written - stream->written_at_last_stack >= spacing;
    return (due || stack_follows_switch(stream)) && room <= JR_MAX_BLOCK / 4 ? room : 0;
}

static bool start_block(struct jr_stream *stream, size_t room, uint64_t ticks)
{
    const size_t for_stack = stack_room(stream);
    const uint64_t start = stream->chain.written;
    /* Twice, so that however deep the stack, much of a block is left for what follows it. */
    if (!jr_blocks_extend(stream->store, &stream->chain, room + 2 * for_stack, ticks))
        return false;
    const struct jr_modes *modes = &stream->store->modes;
    stream->is_plain = jr_clock.uses_counter && modes->ring_size == 0 && modes->min_ticks == 0 &&
                       modes->throttle == NULL;
    stream->ticks = ticks;
    append_switch(stream, ticks);
    if (for_stack > 0) {
        append_stack(stream);
        stream->written_at_last_stack = start;
    }
    return true;
}

static bool make_room(struct jr_stream *stream, size_t text_length, uint64_t ticks)
{
    if (!jr_store_is(stream->store, JR_STORE_WRITING))
        return false;
    const bool with_stack = stream->limit == NULL && stack_follows_switch(stream);
    const size_t room = (size_t)2 * JR_RECORD_BOUND + text_length;
    const size_t for_stack = with_stack ? stack_bound(stream->track->depth) : 0;
    if ((uintptr_t)stream->chain.end - (uintptr_t)stream->chain.at < room + for_stack)
        return start_block(stream, room, ticks);
    if (stream->limit == NULL)
        append_switch(stream, ticks);
    if (with_stack)
        append_stack(stream);
    return true;
}

/* The time of a record written now. */
static inline uint64_t stamp(const struct jr_stream *stream)
{
    const uint64_t now = jr_clock_ticks();
    const uint64_t earliest = JR_MAX(stream->ticks, stream->track->ticks);
    return JR_MAX(now, earliest);
}

/* A jump in the sequence of the thread's switches tells a reader that records are missing. */
static __attribute__((noinline)) void lose(struct jr_stream *stream, uint64_t events)
{
    struct jr_track *track = stream->track;
    jr_store_lose(stream->store, events);
    if (track->has_gap || jr_store_halted(stream->store))
        return;
    track->ticks = JR_MAX(track->ticks, stream->ticks);
    track->has_gap = true;
    track->switches++;
    stream->limit = NULL;
    stream->marked = 0;
    if (track->id != JR_RAW_SYSTEM_THREAD)
        stream->store->on_loss(stream->store, track->id);
}

/* Makes room for one event of the stream's thread, or counts it as lost. */
static inline bool prepare(struct jr_stream *stream, size_t text_length, uint64_t ticks)
{
    const bool fits =
        (uintptr_t)stream->chain.at + JR_RECORD_BOUND + text_length < (uintptr_t)stream->limit;
    if (!(fits && jr_store_is(stream->store, JR_STORE_WRITING)) &&
        !make_room(stream, text_length, ticks)) {
        lose(stream, 1);
        return false;
    }
    stream->chain.events++;
    return true;
}

void jr_stream_put_at(struct jr_stream *stream, const struct jr_event *event, uint64_t ticks)
{
    ticks = JR_MAX(ticks, stream->ticks);
    if (prepare(stream, event->text_length, ticks))
        append(stream, event, ticks);
}

void jr_stream_put(struct jr_stream *stream, const struct jr_event *event)
{
    const uint64_t ticks = stamp(stream);
    if (prepare(stream, event->text_length, ticks))
        append(stream, event, ticks);
}

void jr_stream_put_with_call(struct jr_stream *stream, const struct jr_event *event)
{
    const uint64_t ticks = stamp(stream);
    if (!prepare(stream, event->text_length, ticks))
        return;
    const uint32_t marked = stream->marked;
    append(stream, event, ticks);
    stream->marked = marked;
    stream->chain.events--;
}

static bool make_room_for_call(const struct jr_modes *modes, struct jr_track *track)
{
    if (track->depth < track->capacity)
        return true;
    if (modes->timers != NULL && track->timers == NULL)
        track->timers = calloc(JR_TIMED_DEPTHS, sizeof(jr_timer));
    const uint32_t capacity = JR_MAX(2 * track->capacity, (uint32_t)FIRST_CAPACITY);
    uint32_t *methods =
        capacity > JR_MAX_DEPTH ? NULL : reallocarray(track->methods, capacity, sizeof *methods);
    if (methods == NULL)
        return false;
    track->methods = methods;
    track->capacity = capacity;
    return true;
}

static inline jr_timer *timer_of(const struct jr_track *track, uint32_t depth)
{
    jr_timer *timers = atomic_load_explicit(&track->timers, memory_order_relaxed);
    return timers != NULL && depth < JR_TIMED_DEPTHS ? &timers[depth] : NULL;
}

static void append_entry(struct jr_stream *stream, uint32_t method, uint64_t receiver,
                         uint64_t ticks)
{
    const uint64_t delta = ticks - stream->ticks;
    const uint32_t marked = stream->marked;
    stream->marks[stream->track->depth % JR_STREAM_MARKS] = (struct jr_mark){
        stream->chain.at, stream->ticks, ticks, stream->track->id, stream->track->depth};
    if (receiver == 0 && delta < JR_SHORT_DELTA_LIMIT)
        stream->chain.at = jr_raw_put_entry(stream->chain.at, method, delta);
    else
        append(stream, &(struct jr_event){.kind = JR_EVENT_ENTER, .enter = {method, receiver}},
               ticks);
    stream->ticks = ticks;
    /* An entry long after the last record stays, so that those after it have short forms again. */
    stream->marked =
        delta < JR_SHORT_DELTA_LIMIT ? JR_MIN(marked + 1, (uint32_t)JR_STREAM_MARKS) : 0;
}

int32_t jr_stream_enter(struct jr_stream *stream, uint32_t method, uint64_t receiver)
{
    struct jr_track *track = stream->track;
    if (!make_room_for_call(&stream->store->modes, track)) {
        jr_store_lose(stream->store, 2); /* its exit too */
        return jr_unrecorded_call(method);
    }
    const uint64_t ticks = stamp(stream);
    /* A call that begins in a pause may outlast it, and is then in the stack that is restated. */
    if (prepare(stream, 0, ticks)) {
        append_entry(stream, method, receiver, ticks);
    } else if (jr_store_halted(stream->store)) {
        jr_store_lose(stream->store, 1);
        return jr_unrecorded_call(method);
    }
    if (timer_of(track, track->depth) != NULL)
        jr_timer_start(timer_of(track, track->depth), ticks);
    track->methods[track->depth] = method;
    return (int32_t)track->depth++;
}

/* The tag goes first: from then on a reader sees the block end here, even after a kill. */
static void take_back_entry(struct jr_stream *stream)
{
    const struct jr_mark mark = stream->marks[(stream->track->depth - 1) % JR_STREAM_MARKS];
    for (uint8_t *word = mark.at; word < stream->chain.at; word += sizeof(uint64_t)) {
        (void)jr_raw_put_word(word, 0, 0);
        atomic_signal_fence(memory_order_seq_cst);
    }
    stream->chain.at = mark.at;
    stream->ticks = mark.ticks_before;
    stream->marked--;
    stream->chain.events--;
    stream->chain.block->dropped_calls++;
}

static void append_exit(struct jr_stream *stream, enum jr_exit how, uint64_t ticks)
{
    if (how == JR_EXIT_RETURN && ticks - stream->ticks < JR_SHORT_DELTA_LIMIT)
        stream->chain.at = jr_raw_put_return(stream->chain.at, ticks - stream->ticks);
    else
        append(stream, &(struct jr_event){.kind = JR_EVENT_EXIT, .exit = {how}}, ticks);
    stream->ticks = ticks;
    stream->marked = 0;
}

void jr_stream_exit(struct jr_stream *stream, enum jr_exit how)
{
    const struct jr_modes *modes = &stream->store->modes;
    struct jr_track *track = stream->track;
    const uint64_t ticks = stamp(stream);
    const uint32_t depth = track->depth - 1;
    const struct jr_mark *mark = &stream->marks[depth % JR_STREAM_MARKS];
    const uint64_t duration =
        mark->thread == track->id && mark->depth == depth ? ticks - mark->ticks : UINT64_MAX;
    if (stream->marked > 0 && duration < modes->min_ticks && !jr_store_halted(stream->store))
        take_back_entry(stream);
    else if (prepare(stream, 0, ticks))
        append_exit(stream, how, ticks);
    if (timer_of(track, depth) != NULL)
        (void)jr_timer_stop(modes->timers, timer_of(track, depth), ticks);
    jr_throttle_see_call(modes->throttle, track->methods[--track->depth], duration);
}

static bool append_leaf(struct jr_stream *stream, uint32_t method)
{
    const uint64_t ticks = stamp(stream);
    if (ticks - stream->ticks >= JR_SHORT_DELTA_LIMIT)
        return false;
    stream->chain.at = jr_raw_put_leaf(stream->chain.at, method, ticks - stream->ticks);
    stream->chain.events += 2;
    stream->ticks = ticks;
    stream->marked = 0;
    return true;
}

bool jr_stream_try_leaf(struct jr_stream *stream, uint32_t method)
{
    const struct jr_modes *modes = &stream->store->modes;
    if (modes->min_ticks != 0)
        stream->chain.block->dropped_calls++;
    else if (!append_leaf(stream, method))
        return false;
    jr_throttle_see_call(modes->throttle, method, 0);
    return true;
}

/* A leaf has short forms only, so after a long silence a switch carries the time. */
void jr_stream_leaf(struct jr_stream *stream, uint32_t method)
{
    do {
        const uint64_t ticks = stamp(stream);
        if (!make_room(stream, JR_RECORD_BOUND, ticks)) {
            lose(stream, 2);
            return;
        }
        if (ticks - stream->ticks >= JR_SHORT_DELTA_LIMIT / 2)
            append_switch(stream, ticks);
    } while (!jr_stream_try_leaf(stream, method));
}

void jr_stream_unwind(struct jr_stream *stream, uint32_t depth)
{
    while (stream->track->depth > depth)
        jr_stream_exit(stream, JR_EXIT_INFERRED);
}
