#include "stages/muxer.h"

#include "stages/walk.h"

#include <stdlib.h>

/* A slice is passed on once it holds this much. Only a flood at one instant makes it wait. */
enum {
    ENOUGH_CALLS = 1 << 15,
    ENOUGH_EVENTS = 1 << 13,
    ENOUGH_TEXT = 1 << 19,
    TOO_MUCH = 8
};

struct input {
    struct jr_slice_source *source;
    struct jr_slice slice;
    struct jr_walk walk;
};

struct muxer {
    struct jr_slice_source source;
    JR_ARRAY(struct input) inputs;
    /* The inputs that have not ended, each by the time of its next event or its slice's end. */
    jr_heap due;
    bool has_started;
    struct jr_gatherer gatherer;
};

static bool has_event(const struct input *input)
{
    return input->walk.next_event < input->slice.events.count;
}

static uint64_t due_time(const struct input *input)
{
    return has_event(input) ? input->slice.events.items[input->walk.next_event].time
                            : input->slice.end;
}

/* False at the input's end or on failure. */
static bool fetch(struct muxer *muxer, struct input *input)
{
    struct jr_error *error = muxer->gatherer.error;
    jr_slice_clear(&input->slice);
    const bool has_slice = input->source->next(input->source, &input->slice, error);
    jr_pass_on(&muxer->source.damage, &input->source->damage);
    jr_unknown_add(&muxer->gatherer.slice->unknown, input->slice.unknown);
    if (!has_slice)
        jr_slice_free(&input->slice);
    return has_slice && (jr_walk_start(&input->walk, &input->slice, &muxer->gatherer.flow) ||
                         jr_fail_memory(error));
}

static void start(struct muxer *muxer)
{
    muxer->has_started = true;
    for (size_t i = 0; i < muxer->inputs.count && !jr_failed(muxer->gatherer.error); i++)
        if (fetch(muxer, &muxer->inputs.items[i]) &&
            !jr_heap_push(&muxer->due, due_time(&muxer->inputs.items[i]), i))
            jr_fail_memory(muxer->gatherer.error);
}

/* Calls need no order across threads, so they go in whole runs, and never through the heap. */
static void take_earliest(struct muxer *muxer)
{
    const uint64_t index = muxer->due.items[0].value;
    struct input *input = &muxer->inputs.items[index];
    if (has_event(input)) {
        jr_walk_event(&input->walk);
    } else {
        jr_walk_until(&input->walk, UINT64_MAX);
        if (!fetch(muxer, input)) {
            jr_heap_pop(&muxer->due);
            return;
        }
    }
    jr_heap_replace_least(&muxer->due, (struct jr_heap_entry){due_time(input), index});
}

static bool holds(const struct jr_slice *slice, size_t times_enough)
{
    return slice->calls.count >= times_enough * ENOUGH_CALLS ||
           slice->events.count >= times_enough * ENOUGH_EVENTS ||
           slice->text.count >= times_enough * ENOUGH_TEXT;
}

static bool next(struct jr_slice_source *source, struct jr_slice *slice, struct jr_error *error)
{
    struct muxer *muxer = (struct muxer *)source;
    const jr_heap *due = &muxer->due;
    muxer->gatherer = jr_gather(slice, error);
    if (!muxer->has_started)
        start(muxer);
    if (due->count == 0)
        return false;
    for (bool is_full = false; !is_full && due->count > 0 && !jr_failed(error);) {
        const uint64_t time = due->items[0].key;
        take_earliest(muxer);
        /* Ending early keeps an input's next slice out of this one, so its runs stay in one piece.
         */
        slice->end = due->count > 0 ? JR_MIN(due->items[0].key, time + 1) : time;
        is_full = holds(slice, slice->end > time ? 1 : TOO_MUCH);
    }
    for (size_t i = 0; i < due->count && !jr_failed(error); i++)
        jr_walk_until(&muxer->inputs.items[due->items[i].value].walk, slice->end);
    return !jr_failed(error) && (jr_slice_seal(slice) || jr_fail_memory(error));
}

static bool seek(struct jr_slice_source *source, uint64_t time, struct jr_error *error)
{
    struct muxer *muxer = (struct muxer *)source;
    muxer->due.count = 0;
    muxer->has_started = false;
    for (size_t i = 0; i < muxer->inputs.count; i++) {
        struct jr_slice_source *input = muxer->inputs.items[i].source;
        if (!input->seek(input, time, error))
            return false;
        jr_pass_on(&source->damage, &input->damage);
    }
    return true;
}

static void close_muxer(struct jr_slice_source *source)
{
    struct muxer *muxer = (struct muxer *)source;
    for (size_t i = 0; i < muxer->inputs.count; i++) {
        struct input *input = &muxer->inputs.items[i];
        input->source->close(input->source);
        jr_slice_free(&input->slice);
        jr_walk_free(&input->walk);
    }
    free(muxer->inputs.items);
    free(muxer->due.items);
    free(muxer);
}

static struct jr_slice_source *join(const jr_slice_sources *sources, struct jr_error *error)
{
    struct muxer *muxer = calloc(1, sizeof *muxer);
    if (muxer == NULL || !JR_EXTEND(muxer->inputs, sources->count)) {
        for (size_t i = 0; i < sources->count; i++)
            sources->items[i]->close(sources->items[i]);
        free(muxer);
        jr_fail_memory(error);
        return NULL;
    }
    muxer->source = (struct jr_slice_source){.next = next, .seek = seek, .close = close_muxer};
    for (size_t i = 0; i < sources->count; i++)
        muxer->inputs.items[i].source = sources->items[i];
    return &muxer->source;
}

struct jr_slice_source *jr_muxer_open(jr_slice_sources *sources, struct jr_error *error)
{
    struct jr_slice_source *joined = sources->count == 1 ? sources->items[0] : join(sources, error);
    free(sources->items);
    *sources = (jr_slice_sources){0};
    return joined;
}

bool jr_slice_sources_add(jr_slice_sources *sources, struct jr_slice_source *source,
                          struct jr_error *error)
{
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
    if (source == NULL || JR_PUSH(*sources, source))
        return source != NULL;
    source->close(source);
    return jr_fail_memory(error);
}
