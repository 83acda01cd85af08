#include "trace/raw/slicer.h"

#include "format/limits.h"
#include "trace/raw/assemble.h"

#include <stdlib.h>

struct slicer {
    struct jr_slice_source source;
    jr_recordings *recordings;
    const struct jr_catalogue *catalogue;
    JR_ARRAY(struct jr_cursor) cursors; /* those not yet at their end */
    JR_ARRAY(struct jr_cursor) moved;   /* the same, after a trial */
    jr_events timed;                    /* late events and JVM ends, in time order */
    size_t next_timed;
    uint64_t time;
    uint64_t stretch; /* how long the next slice may be */
    struct jr_assembler assembler;
    struct jr_batch batch;
};

static int compare_timed(const void *a, const void *b)
{
    const struct jr_event *first = a;
    const struct jr_event *second = b;
    const int order = jr_compare(first->time, second->time);
    return order != 0 ? order : jr_compare(first->position, second->position);
}

static bool add_timed(struct slicer *slicer, struct jr_event event)
{
    event.position = (uint32_t)slicer->timed.count;
    return JR_PUSH(slicer->timed, event);
}

static bool list_timed(struct slicer *slicer)
{
    for (size_t i = 0; i < slicer->recordings->count; i++) {
        const struct jr_recording *recording = &slicer->recordings->items[i];
        const struct jr_jvm *jvm = &slicer->catalogue->jvms.items[recording->jvm];
        for (size_t late = 0; late < recording->late.count; late++) {
            struct jr_event event = recording->late.items[late];
            event.time =
                JR_MIN(jr_clock_time_of_monotonic(&recording->clock, event.time), jvm->end);
            if (!add_timed(slicer, event))
                return false;
        }
        if (!add_timed(slicer, (struct jr_event){.time = jvm->end,
                                                 .kind = JR_EVENT_JVM_END,
                                                 .thread = jvm->system_thread}))
            return false;
    }
    if (slicer->timed.count > 0)
        qsort(slicer->timed.items, slicer->timed.count, sizeof *slicer->timed.items, compare_timed);
    return true;
}

static bool restart(struct jr_slice_source *source, uint64_t time, struct jr_error *error)
{
    struct slicer *slicer = (struct slicer *)source;
    (void)time;
    slicer->cursors.count = slicer->next_timed = slicer->time = 0;
    slicer->stretch = JR_MILLISECOND;
    for (size_t i = 0; i < slicer->recordings->count; i++) {
        struct jr_recording *recording = &slicer->recordings->items[i];
        for (size_t stream = 0; stream < recording->streams.count; stream++)
            if (!JR_PUSH(slicer->cursors,
                         jr_cursor_start(recording, &recording->streams.items[stream],
                                         slicer->catalogue)))
                return jr_fail_memory(error);
    }
    return JR_RESERVE(slicer->moved, slicer->cursors.count) || jr_fail_memory(error);
}

static uint64_t earliest(const struct slicer *slicer)
{
    uint64_t time = slicer->timed.items[slicer->next_timed].time;
    for (size_t i = 0; i < slicer->cursors.count; i++)
        time = JR_MIN(time, slicer->cursors.items[i].next_time);
    return JR_MAX(time, slicer->time);
}

/* Returns the horizon if everything before it fits the batch, or else a time that did not. */
static uint64_t try_horizon(struct slicer *slicer, uint64_t horizon)
{
    struct jr_batch *batch = &slicer->batch;
    batch->call_count = batch->event_count = batch->segment_count = batch->text_size = 0;
    uint64_t reached = horizon;
    for (size_t i = 0; i < slicer->cursors.count; i++) {
        struct jr_cursor *cursor = &slicer->moved.items[i];
        *cursor = slicer->cursors.items[i];
        if (reached < horizon || cursor->next_time >= horizon)
            continue;
        reached -= !jr_cursor_decode(cursor, horizon, batch);
        jr_cursor_unmap_pages(cursor, slicer->cursors.count);
    }
    return reached;
}

static void accept_trial(struct slicer *slicer)
{
    size_t kept = 0;
    for (size_t i = 0; i < slicer->cursors.count; i++) {
        const struct jr_cursor *moved = &slicer->moved.items[i];
        moved->file->unknown = moved->unknown;
        if (moved->next_time != UINT64_MAX)
            slicer->cursors.items[kept++] = *moved;
    }
    slicer->cursors.count = kept;
}

/* Aims at half a batch, so that most trials fit. */
static void adjust_stretch(struct slicer *slicer)
{
    const struct jr_batch *batch = &slicer->batch;
    const size_t fill =
        JR_MAX(batch->call_count, batch->event_count * (JR_BATCH_CALLS / JR_BATCH_EVENTS));
    const __uint128_t stretch = (__uint128_t)slicer->stretch * (JR_BATCH_CALLS / 2) /
                                JR_MAX(fill, (size_t)JR_BATCH_CALLS / 8);
    slicer->stretch = (uint64_t)JR_MIN(stretch + 1, (__uint128_t)JR_MAX_TIME);
}

static bool next(struct jr_slice_source *source, struct jr_slice *slice, struct jr_error *error)
{
    struct slicer *slicer = (struct slicer *)source;
    if (slicer->next_timed == slicer->timed.count)
        return false;
    if (!JR_RESERVE(slice->calls, (size_t)JR_BATCH_CALLS + 1))
        return jr_fail_memory(error);
    slicer->batch.calls = slice->calls.items;
    const uint64_t start = earliest(slicer);
    uint64_t horizon = 0;
    for (;; slicer->stretch = slicer->stretch / 4 + 1) {
        const uint64_t wanted = JR_MIN(start + slicer->stretch, slicer->catalogue->end + 1);
        horizon = try_horizon(slicer, wanted);
        /* More than a batch at one instant is split over several slices. */
        if (horizon == wanted || slicer->stretch == 1)
            break;
    }
    accept_trial(slicer);
    adjust_stretch(slicer);

    const size_t first_timed = slicer->next_timed;
    while (slicer->next_timed < slicer->timed.count &&
           slicer->timed.items[slicer->next_timed].time < horizon)
        slicer->next_timed++;
    slice->end = JR_MIN(horizon, slicer->catalogue->end);
    const struct jr_timed_events timed = {slicer->timed.items + first_timed,
                                          slicer->next_timed - first_timed};
    const bool assembled =
        jr_assemble(&slicer->assembler, &slicer->batch, timed, slicer->time, slice);
    slicer->time = slice->end;
    return assembled || jr_fail_memory(error);
}

static void close_slicer(struct jr_slice_source *source)
{
    struct slicer *slicer = (struct slicer *)source;
    free(slicer->cursors.items);
    free(slicer->moved.items);
    free(slicer->timed.items);
    jr_assembler_free(&slicer->assembler);
    free(slicer);
}

struct jr_slice_source *jr_slicer_open(jr_recordings *recordings,
                                       const struct jr_catalogue *catalogue, struct jr_error *error)
{
    struct slicer *slicer = calloc(1, sizeof *slicer);
    if (slicer == NULL) {
        jr_fail_memory(error);
        return NULL;
    }
    slicer->source = (struct jr_slice_source){.next = next, .seek = restart, .close = close_slicer};
    slicer->recordings = recordings;
    slicer->catalogue = slicer->assembler.catalogue = catalogue;
    if ((list_timed(slicer) || jr_fail_memory(error)) && restart(&slicer->source, 0, error))
        return &slicer->source;
    close_slicer(&slicer->source);
    return NULL;
}
