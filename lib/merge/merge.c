#include "merge/merge.h"

#include "filter/pipeline.h"
#include "merge/file.h"
#include "merge/redact.h"
#include "stages/tracker.h"
#include "stages/walk.h"

#include <stdlib.h>

/* A slice is written once it has this much, and split if it has several times more. */
enum {
    ENOUGH_CALLS = 1 << 15,
    ENOUGH_EVENTS = 1 << 13,
    ENOUGH_TEXT = 1 << 19,
    TOO_MUCH = 6
};
/* A checkpoint is due once the data since the last is so many times its size. */
enum {
    CHECKPOINT_SPACING = 20
};

struct merger;

/* Takes what is in time order, and writes it in sections of a bounded size. */
struct splitter {
    struct jr_flow flow;
    struct merger *merger;
    enum jr_section_kind kind;
    struct jr_slice slice;
};

struct merger {
    struct jr_gatherer gatherer;
    struct jr_slice slice;
    struct splitter splitter;
    struct jr_tracker tracker;
    struct jr_walk walk;
    struct jr_slice_encoder encoder;
    struct jr_redactor redactor;
    struct jr_contents contents;
    struct jr_merged_file file;
    uint64_t time; /* where the next section starts */
    uint64_t since_checkpoint;
    bool is_after_cut;
};

static bool holds(const struct jr_slice *slice, size_t times_enough)
{
    return slice->calls.count >= times_enough * ENOUGH_CALLS ||
           slice->events.count >= times_enough * ENOUGH_EVENTS ||
           slice->text.count >= times_enough * ENOUGH_TEXT;
}

static void write_slice(struct merger *merger, enum jr_section_kind kind,
                        const struct jr_slice *slice)
{
    /* A checkpoint's entries repeat those of the slices before it. */
    uint64_t *entries = kind == JR_SECTION_SLICE ? merger->contents.calls : NULL;
    if (jr_encode_slice(&merger->encoder, slice, merger->time, entries))
        jr_merged_file_add(&merger->file, kind, merger->time, slice->end, &merger->encoder.payload);
    else
        jr_fail_memory(merger->gatherer.error);
    merger->time = slice->end;
}

static void write_piece(struct jr_flow *flow, uint64_t end)
{
    struct splitter *splitter = (struct splitter *)flow;
    splitter->slice.end = end;
    if (jr_slice_seal(&splitter->slice))
        write_slice(splitter->merger, splitter->kind, &splitter->slice);
    else
        jr_fail_memory(splitter->merger->gatherer.error);
    jr_slice_clear(&splitter->slice);
    if (splitter->kind == JR_SECTION_CHECKPOINT)
        splitter->kind = JR_SECTION_CHECKPOINT_REST;
}

static void split_calls(struct jr_flow *flow, uint32_t thread, const struct jr_call *calls,
                        size_t count)
{
    struct splitter *splitter = (struct splitter *)flow;
    for (size_t done = 0; done < count; done += ENOUGH_CALLS) {
        if (holds(&splitter->slice, 2))
            write_piece(flow, calls[done].time);
        if (!jr_slice_add_calls(&splitter->slice, thread, calls + done,
                                JR_MIN(count - done, (size_t)ENOUGH_CALLS)))
            jr_fail_memory(splitter->merger->gatherer.error);
    }
}

static void split_event(struct jr_flow *flow, const struct jr_event *event)
{
    struct splitter *splitter = (struct splitter *)flow;
    if (holds(&splitter->slice, 2))
        write_piece(flow, event->time);
    if (!jr_slice_add_event(&splitter->slice, event))
        jr_fail_memory(splitter->merger->gatherer.error);
}

static void write_checkpoint(struct merger *merger)
{
    merger->splitter.kind = JR_SECTION_CHECKPOINT;
    jr_tracker_restate(&merger->tracker, merger->time, &merger->splitter.flow);
    write_piece(&merger->splitter.flow, merger->time);
    merger->since_checkpoint = 0;
}

static bool write_next(struct merger *merger, const struct jr_slice *slice)
{
    /* The flow is cut at its end and at damage. If more follows a cut, it was damage. */
    if (merger->is_after_cut)
        jr_merged_file_add(&merger->file, JR_SECTION_GAP, merger->time, merger->time, NULL);
    else if (merger->since_checkpoint > CHECKPOINT_SPACING * jr_tracker_size(&merger->tracker))
        write_checkpoint(merger);
    merger->is_after_cut = false;

    if (holds(slice, TOO_MUCH)) {
        merger->splitter.kind = JR_SECTION_SLICE;
        if (!jr_walk_ordered(&merger->walk, slice, &merger->splitter.flow))
            return false;
        write_piece(&merger->splitter.flow, slice->end);
    } else {
        write_slice(merger, JR_SECTION_SLICE, slice);
    }
    jr_contents_mark_used(&merger->contents, slice);
    merger->since_checkpoint += slice->calls.count + slice->events.count;
    if (!jr_walk_start(&merger->walk, slice, &merger->tracker.flow))
        return false;
    jr_walk_until(&merger->walk, UINT64_MAX);
    return true;
}

static void flush(struct merger *merger, uint64_t time)
{
    merger->slice.end = JR_MAX(time, merger->time);
    if (!jr_failed(merger->gatherer.error) &&
        !(jr_slice_seal(&merger->slice) && write_next(merger, &merger->slice)))
        jr_fail_memory(merger->gatherer.error);
    jr_slice_clear(&merger->slice);
}

static void advance(struct jr_flow *flow, uint64_t time)
{
    struct merger *merger = (struct merger *)flow;
    if (holds(&merger->slice, 1))
        flush(merger, time);
}

static void cut(struct jr_flow *flow, uint64_t time)
{
    struct merger *merger = (struct merger *)flow;
    flush(merger, time);
    jr_tracker_free(&merger->tracker);
    merger->is_after_cut = true;
}

/* With nothing to filter, a slice that is large enough is written from where it lies. */
static bool copy_slices(struct merger *merger, struct jr_trace *trace)
{
    const struct jr_catalogue *catalogue = jr_trace_catalogue(trace);
    struct jr_error *error = merger->gatherer.error;
    struct jr_flow *flow = &merger->gatherer.flow;
    uint64_t time = catalogue->start;
    const struct jr_slice *slice = NULL;
    if (!jr_trace_seek(trace, time, error))
        return false;
    for (; !jr_failed(error) && (slice = jr_trace_next(trace, error)) != NULL; time = slice->end) {
        if (slice->is_gap) {
            cut(flow, slice->end);
        } else if (holds(slice, 1)) {
            if (merger->slice.calls.count + merger->slice.events.count > 0)
                flush(merger, time);
            if (!write_next(merger, slice))
                return jr_fail_memory(error);
        } else {
            if (!jr_walk_start(&merger->walk, slice, flow))
                return jr_fail_memory(error);
            jr_walk_until(&merger->walk, UINT64_MAX);
            advance(flow, slice->end);
        }
    }
    cut(flow, catalogue->end);
    return !jr_failed(error);
}

static bool cut_slices(struct merger *merger, struct jr_trace *trace,
                       struct jr_selection *selection)
{
    struct jr_error *error = merger->gatherer.error;
    if (!jr_redactor_init(&merger->redactor, jr_trace_catalogue(trace), selection,
                          &merger->gatherer.flow))
        return jr_fail_memory(error);
    merger->contents.frames = merger->redactor.frames;
    return jr_pipeline_run(trace, selection, false, &merger->redactor.flow, error);
}

/* A raw directory's damage is already marked on its JVM. A merged file's may have hit any JVM. */
static bool met_new_damage(const struct jr_trace *trace)
{
    const struct jr_catalogue *catalogue = jr_trace_catalogue(trace);
    for (size_t id = 1; id < catalogue->jvms.count; id++)
        if (catalogue->jvms.items[id].flaws & JR_FLAW_DAMAGED)
            return false;
    return jr_failed(jr_trace_damage(trace));
}

bool jr_merge(struct jr_trace *trace, struct jr_selection *selection, struct jr_output *output)
{
    struct jr_error *error = output->error;
    const struct jr_catalogue *catalogue = jr_trace_catalogue(trace);
    struct merger merger = {.time = selection->from};
    merger.gatherer = jr_gather(&merger.slice, error);
    merger.gatherer.flow.advance = advance;
    merger.gatherer.flow.cut = cut;
    merger.splitter =
        (struct splitter){.flow = {.calls = split_calls, .event = split_event}, .merger = &merger};
    jr_tracker_init(&merger.tracker, catalogue, error);

    if (jr_merged_file_open(&merger.file, output) &&
        (jr_contents_init(&merger.contents, catalogue, selection) || jr_fail_memory(error)) &&
        (jr_contents_are_whole(&merger.contents) ? copy_slices(&merger, trace)
                                                 : cut_slices(&merger, trace, selection))) {
        merger.contents.has_gaps = met_new_damage(trace);
        merger.contents.unknown = jr_trace_unknown(trace);
        jr_merged_file_write(&merger.file, &merger.contents);
    }

    jr_merged_file_close(&merger.file);
    jr_contents_free(&merger.contents);
    free(merger.redactor.frames);
    jr_slice_encoder_free(&merger.encoder);
    jr_walk_free(&merger.walk);
    jr_tracker_free(&merger.tracker);
    jr_slice_free(&merger.splitter.slice);
    jr_slice_free(&merger.slice);
    return !jr_failed(error);
}
