#include "trace/import/demuxer.h"

#include "trace/messages/pairing.h"

#include <string.h>

struct demuxer_output {
    struct jr_slice_source source;
    struct jr_demuxer *demuxer;
    const jr_clock *clock;
    /* These three are the file's. */
    uint32_t jvm;
    uint64_t end;
    struct {
        uint32_t first, last;
    } started; /* the range of its threads that have started */

    struct jr_slice pending;
    uint64_t slices_taken;
    bool has_ended;
};

/* NULL if nobody reads this thread here. */
static struct demuxer_output *output_of(const struct jr_demuxer *demuxer, uint32_t thread)
{
    struct demuxer_output *output =
        jr_slot_find(&demuxer->outputs, demuxer->file->threads.items[thread].jvm);
    return output != NULL && !output->has_ended &&
                   jr_id_map_get(demuxer->ids, JR_TABLE_THREAD, thread) != 0
               ? output
               : NULL;
}

static uint64_t trace_time(const struct demuxer_output *output, uint64_t time)
{
    return jr_clock_time(output->clock, JR_MIN(time, output->end));
}

static void follow_life(struct demuxer_output *output, const struct jr_event *event)
{
    if (event->kind != JR_EVENT_THREAD_START && event->kind != JR_EVENT_THREAD_END)
        return;
    output->demuxer->is_live.items[event->thread] = event->kind == JR_EVENT_THREAD_START;
    output->started.first = JR_MIN(output->started.first, event->thread);
    output->started.last = JR_MAX(output->started.last, event->thread);
}

/* The event follows the thread's pending calls, and `event.position` of those that come next. */
static bool add_event(struct demuxer_output *output, struct jr_event event)
{
    const struct jr_demuxer *demuxer = output->demuxer;
    follow_life(output, &event);
    const uint64_t time = trace_time(output, event.time);
    if (jr_event_is_span(&event)) {
        const uint64_t end =
            jr_clock_time(output->clock, JR_MIN(jr_event_end(&event), demuxer->file->end));
        event.field[JR_DURATION_FIELD] = end - JR_MIN(end, time);
    }
    event.time = time;
    jr_id_map_event(demuxer->ids, &event);
    if (!jr_slice_add_event(&output->pending, &event))
        return false;
    if (!demuxer->is_first_pass)
        output->pending.events.items[output->pending.events.count - 1].position += event.position;
    return true;
}

static bool add_run(struct demuxer_output *output, const struct jr_run *run)
{
    const struct jr_demuxer *demuxer = output->demuxer;
    const struct jr_call *calls = demuxer->slice.calls.items + run->first;
    struct jr_call *copies = jr_slice_extend(
        &output->pending, jr_id_map_get(demuxer->ids, JR_TABLE_THREAD, run->thread), run->count);
    if (copies == NULL)
        return false;
    /* Without a drift, one shift serves the whole run, which spares a search for each call. */
    const uint64_t first = calls[0].time;
    const uint64_t last = calls[run->count - 1].time;
    const struct jr_clock_piece *piece = jr_clock_piece_at(output->clock, first);
    const bool is_shifted = piece->scale == JR_UNIT_SCALE && first >= piece->ticks &&
                            last < JR_MIN(piece->end_ticks, output->end);
    const uint64_t shift = piece->time - piece->ticks;
    const uint32_t *methods = demuxer->ids->tables[JR_TABLE_METHOD].items;
    const size_t count = run->count;
    for (size_t i = 0; i < count; i++) {
        /* An exit looks up method 0, which maps to 0, so the loop has no branch on the kind. */
        const uint32_t base = JR_MIN(calls[i].step, (uint32_t)JR_STEP_ENTRY);
        copies[i] = (struct jr_call){calls[i].time + shift, base + methods[calls[i].step - base],
                                     calls[i].receiver};
    }
    for (size_t i = 0; !is_shifted && i < count; i++)
        copies[i].time = trace_time(output, calls[i].time);
    return true;
}

static bool end_threads(struct demuxer_output *output, uint64_t time)
{
    for (uint32_t id = output->started.first; id <= output->started.last; id++)
        if (output->demuxer->is_live.items[id] && output_of(output->demuxer, id) == output &&
            !add_event(output, (struct jr_event){.time = time,
                                                 .kind = JR_EVENT_THREAD_END,
                                                 .thread = id,
                                                 .thread_end = {true}}))
            return false;
    return true;
}

/* A gap is this file's alone. Its threads end there, and those of other inputs run on. */
static bool distribute_gap(const struct jr_demuxer *demuxer)
{
    for (size_t jvm = 0; jvm < demuxer->outputs.count; jvm++)
        if (demuxer->outputs.items[jvm] != NULL &&
            !end_threads(demuxer->outputs.items[jvm], demuxer->slice.end))
            return false;
    return true;
}

static bool distribute(struct jr_demuxer *demuxer)
{
    struct jr_slice *slice = &demuxer->slice;
    if (slice->is_gap)
        return distribute_gap(demuxer);
    if (!jr_slice_order_by_thread(slice))
        return false;
    for (size_t i = 0; i < slice->events.count; i++) {
        const struct jr_event *event = &slice->events.items[i];
        struct demuxer_output *output = output_of(demuxer, event->thread);
        const bool is_wanted =
            demuxer->is_first_pass ? jr_pairing_needs(event) : !jr_pairing_makes(event);
        if (output != NULL && is_wanted && !add_event(output, *event))
            return false;
    }
    for (size_t i = 0; i < slice->runs.count && !demuxer->is_first_pass; i++) {
        struct demuxer_output *output = output_of(demuxer, slice->runs.items[i].thread);
        if (output != NULL && !add_run(output, &slice->runs.items[i]))
            return false;
    }
    return true;
}

/* Reads one more of the file's slices, for all outputs. */
static bool read_slice(struct demuxer_output *asking, struct jr_error *error)
{
    struct jr_demuxer *demuxer = asking->demuxer;
    jr_slice_clear(&demuxer->slice);
    demuxer->has_ended = !demuxer->input->next(demuxer->input, &demuxer->slice, error);
    demuxer->slices_read++;
    if (!jr_pass_on(&asking->source.damage, &demuxer->input->damage))
        demuxer->is_damaged = true;
    if (demuxer->has_ended)
        return !jr_failed(error);
    demuxer->time = demuxer->slice.end;
    if (demuxer->counts_unknown)
        jr_unknown_add(&asking->pending.unknown, demuxer->slice.unknown);
    return distribute(demuxer) || jr_fail_memory(error);
}

static bool next(struct jr_slice_source *source, struct jr_slice *slice, struct jr_error *error)
{
    struct demuxer_output *output = (struct demuxer_output *)source;
    const struct jr_demuxer *demuxer = output->demuxer;
    if (output->has_ended || (demuxer->is_first_pass && !jr_may_have_messages(demuxer->file)))
        return false;
    if (output->slices_taken == demuxer->slices_read && !read_slice(output, error))
        return false;
    output->slices_taken = demuxer->slices_read;
    const bool is_last = demuxer->has_ended || demuxer->time > output->end;
    if (is_last && !end_threads(output, output->end))
        return jr_fail_memory(error);
    output->has_ended = is_last;

    const struct jr_slice empty = *slice;
    *slice = output->pending;
    output->pending = empty;
    slice->end = trace_time(output, is_last ? output->end : demuxer->time);
    return jr_slice_seal(slice) || jr_fail_memory(error);
}

static bool rewind_file(struct jr_demuxer *demuxer, struct jr_error *error)
{
    if (demuxer->slices_read == 0)
        return true;
    demuxer->slices_read = demuxer->time = 0;
    demuxer->has_ended = false;
    memset(demuxer->is_live.items, 0, demuxer->is_live.count * sizeof *demuxer->is_live.items);
    return demuxer->input->seek(demuxer->input, 0, error);
}

/* All outputs of a demuxer must seek before any is read again. */
static bool restart(struct jr_slice_source *source, uint64_t time, struct jr_error *error)
{
    struct demuxer_output *output = (struct demuxer_output *)source;
    (void)time;
    jr_slice_clear(&output->pending);
    output->slices_taken = 0;
    output->has_ended = output->demuxer->is_first_pass = false;
    return rewind_file(output->demuxer, error);
}

static void close_output(struct jr_slice_source *source)
{
    struct demuxer_output *output = (struct demuxer_output *)source;
    jr_slice_free(&output->pending);
    jr_slot_drop(&output->demuxer->outputs, output->jvm, free);
}

struct jr_slice_source *jr_demuxer_add(struct jr_demuxer *demuxer, uint32_t jvm,
                                       const jr_clock *clock, struct jr_error *error)
{
    const struct jr_catalogue *file = demuxer->file;
    if (!rewind_file(demuxer, error))
        return NULL;
    struct demuxer_output *output = JR_EXTEND(demuxer->is_live, file->threads.count)
                                        ? jr_slot_get(&demuxer->outputs, jvm, sizeof *output)
                                        : NULL;
    if (output == NULL) {
        jr_fail_memory(error);
        return NULL;
    }
    demuxer->is_first_pass = true;
    *output =
        (struct demuxer_output){.source = {.next = next, .seek = restart, .close = close_output},
                                .demuxer = demuxer,
                                .clock = clock,
                                .jvm = jvm,
                                .end = JR_MIN(file->jvms.items[jvm].end, file->end),
                                .started.first = UINT32_MAX};
    return &output->source;
}

void jr_demuxer_free(struct jr_demuxer *demuxer)
{
    free(demuxer->outputs.items);
    free(demuxer->is_live.items);
    jr_slice_free(&demuxer->slice);
}
