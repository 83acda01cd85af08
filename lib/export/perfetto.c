#include "export/export.h"

#include "base/slots.h"
#include "base/strings.h"
#include "export/printer.h"
#include "output/json.h"
#include "timeline/bands.h"
#include "timeline/caption.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* A JVM is a process. Each thread has two tracks, and the lanes of bands come after them all. */
struct perfetto {
    struct jr_printer printer;
    struct jr_json json;
    struct jr_bands bands;
    uint32_t last_track;
    uint64_t flows;
    struct jr_map request_tracks; /* by thread */
    jr_slots first_activities;    /* by thread: one that began with its state, and waits for it */
};

struct call {
    uint64_t start, end;
    uint32_t method;
    enum jr_exit how;
    char *values; /* or NULL; writing the call frees it */
};

/*
 * Of two slices with the same start and length, viewers take the first written for the outer.
 * So calls that began with their caller wait here, at their thread's mark, until it is written.
 */
typedef JR_ARRAY(struct call) held_calls;

struct activity {
    uint64_t start, end;
    enum jr_activity activity;
    uint32_t target;
};

static uint32_t call_track(uint64_t thread)
{
    return (uint32_t)(2 * thread);
}

static uint32_t state_track(uint64_t thread)
{
    return call_track(thread) + 1;
}

static void write_microseconds(struct jr_json *json, const char *key, uint64_t nanoseconds)
{
    jr_json_count(json, key, nanoseconds / 1000);
    *json->output->at = '.';
    json->output->at = jr_put_triple(json->output->at + 1, (uint32_t)(nanoseconds % 1000));
}

/*
 * Chrome adds start and duration as doubles, and drops a slice that then outlasts its parent. So
 * all slices that end at one time must add up to one double. A duration that would miss it is
 * corrected, by far less than a nanosecond. That double's last bit is even, so every sum can hit
 * it.
 */
static void write_duration(struct perfetto *perfetto, uint64_t start, uint64_t end)
{
    union {
        double value;
        uint64_t bits;
    } goal = {(double)end / 1000};
    goal.bits &= ~UINT64_C(1);
    const double from = (double)start / 1000;
    if (start == end || from + (double)(end - start) / 1000 == goal.value) {
        write_microseconds(&perfetto->json, "dur", end - start);
    } else {
        jr_json_key(&perfetto->json, "dur");
        jr_print(perfetto->json.output, "%.17g", goal.value - from);
    }
}

/* Opens an object, up to its name. Frees the name. */
static void begin_object(struct perfetto *perfetto, const char *phase, const char *category,
                         char *name)
{
    struct jr_json *json = &perfetto->json;
    jr_json_new_line(json);
    jr_json_open(json, NULL, '{');
    jr_json_text(json, "ph", phase);
    jr_json_text(json, "cat", category);
    jr_json_text_and_free(json, "name", name);
}

static void end_object(struct perfetto *perfetto)
{
    jr_json_close(&perfetto->json, '}');
}

static void write_place(struct perfetto *perfetto, uint64_t thread, uint32_t track, uint64_t time)
{
    jr_json_count(&perfetto->json, "pid", perfetto->printer.catalogue->threads.items[thread].jvm);
    jr_json_count(&perfetto->json, "tid", track);
    write_microseconds(&perfetto->json, "ts", time);
}

static struct jr_json *begin_arguments(struct perfetto *perfetto)
{
    jr_json_open(&perfetto->json, "args", '{');
    return &perfetto->json;
}

/* Closes an object with one argument. Frees the text. */
static void end_with_text(struct perfetto *perfetto, const char *key, char *text)
{
    jr_json_text_and_free(begin_arguments(perfetto), key, text);
    end_object(perfetto);
    end_object(perfetto);
}

static void name_track(struct perfetto *perfetto, uint32_t thread, uint32_t track, char *name)
{
    begin_object(perfetto, "M", "__metadata", strdup("thread_name"));
    write_place(perfetto, thread, track, 0);
    end_with_text(perfetto, "name", name);
}

static void name_jvm(struct perfetto *perfetto, const struct jr_jvm *jvm)
{
    const char *shortfall = jr_jvm_shortfall(jvm);
    begin_object(perfetto, "M", "__metadata", strdup("process_name"));
    write_place(perfetto, jvm->system_thread, 0, 0);
    end_with_text(perfetto, "name",
                  shortfall == NULL ? strdup(jvm->label)
                                    : jr_sprintf("%s (incomplete: %s)", jvm->label, shortfall));
    name_track(perfetto, jvm->system_thread, state_track(jvm->system_thread), strdup("JVM events"));
}

static void begin_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)time;
    struct perfetto *perfetto = (struct perfetto *)sink;
    const struct jr_thread *entry = &perfetto->printer.catalogue->threads.items[thread->id];
    struct jr_short_text spare;
    const char *name = jr_thread_label(entry, &spare);
    if (entry->calls > 0)
        name_track(perfetto, thread->id, call_track(thread->id), strdup(name));
    name_track(perfetto, thread->id, state_track(thread->id), jr_sprintf("%s state", name));
}

static void end_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)time;
    free(((held_calls *)jr_thread_state_of(sink, thread))->items);
    jr_map_take(&((struct perfetto *)sink)->request_tracks, thread->id);
    jr_bands_retire(&((struct perfetto *)sink)->bands, thread->id);
}

static struct jr_fragment *call_opening(struct jr_printer *printer, uint32_t method)
{
    char *caption = jr_method_caption(printer->catalogue, method);
    struct jr_fragment *fragment =
        jr_printer_fragment(printer, ",\n{\"ph\":\"X\",\"cat\":\"call\",\"name\":\"$\"",
                            (const char *const[]){caption}, 1);
    free(caption);
    return fragment;
}

static void write_call(struct perfetto *perfetto, uint32_t thread, const struct call *call)
{
    jr_printer_method(&perfetto->printer, call->method, call_opening);
    write_place(perfetto, thread, call_track(thread), call->start);
    write_duration(perfetto, call->start, call->end);
    if (call->values != NULL || call->how != JR_EXIT_RETURN) {
        struct jr_json *json = begin_arguments(perfetto);
        if (call->values != NULL)
            jr_json_text_and_free(json, "values", call->values);
        if (call->how != JR_EXIT_RETURN)
            jr_json_text(json, "exit", jr_exit_word(call->how));
        end_object(perfetto);
    }
    end_object(perfetto);
}

static void leave(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame,
                  uint64_t time, enum jr_exit how)
{
    struct perfetto *perfetto = (struct perfetto *)sink;
    held_calls *held = jr_thread_state_of(sink, thread);
    struct call call = {frame->start, time, frame->method, how, NULL};
    if (jr_call_has_values(&thread->values, thread->depth)) {
        call.values =
            jr_call_values_text(perfetto->printer.catalogue, &thread->values, thread->depth);
        if (call.values == NULL)
            jr_fail_memory(perfetto->json.output->error);
    }
    if (thread->depth > 1 && frame[-1].start == call.start) {
        if (!JR_PUSH(*held, call)) {
            free(call.values);
            jr_fail_memory(perfetto->json.output->error);
        }
        return;
    }
    write_call(perfetto, thread->id, &call);
    while (held->count > 0 && held->items[held->count - 1].start == call.start)
        write_call(perfetto, thread->id, &held->items[--held->count]);
}

static void write_activity(struct perfetto *perfetto, uint32_t thread, const struct activity *slice)
{
    begin_object(perfetto, "X", "activity", strdup(jr_activity_caption(slice->activity)));
    write_place(perfetto, thread, state_track(thread), slice->start);
    write_duration(perfetto, slice->start, slice->end);
    if (slice->target != 0)
        end_with_text(perfetto, "target",
                      strdup(jr_name(perfetto->printer.catalogue, slice->target)));
    else
        end_object(perfetto);
}

/* Under any other state than Running, only a wait for a CPU adds anything. */
static void end_activity(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct perfetto *perfetto = (struct perfetto *)sink;
    if (jr_activity_caption(thread->activity) == NULL ||
        (thread->state != JR_RUNNING && thread->activity != JR_ACTIVITY_READY))
        return;
    const struct jr_wait *wait = thread->current_wait;
    const struct activity slice = {thread->activity_since, time, thread->activity,
                                   wait != NULL && jr_wait_is_io(wait) ? wait->object : 0};
    if (slice.start != thread->state_since) {
        write_activity(perfetto, thread->id, &slice);
        return;
    }
    struct activity *first = jr_slot_get(&perfetto->first_activities, thread->id, sizeof *first);
    if (first != NULL)
        *first = slice;
    else
        jr_fail_memory(perfetto->printer.output->error);
}

static void write_state(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct perfetto *perfetto = (struct perfetto *)sink;
    begin_object(perfetto, "X", "state",
                 strdup(jr_value_name(JR_FIELD_THREAD_STATE, thread->state)));
    write_place(perfetto, thread->id, state_track(thread->id), thread->state_since);
    write_duration(perfetto, thread->state_since, time);
    if (thread->lock != 0)
        end_with_text(perfetto, "lock", jr_lock_label(perfetto->printer.catalogue, thread->lock));
    else
        end_object(perfetto);
    jr_slots *first_activities = &perfetto->first_activities;
    if (jr_slot_find(first_activities, thread->id) != NULL)
        write_activity(perfetto, thread->id, first_activities->items[thread->id]);
    jr_slot_drop(first_activities, thread->id, free);
}

static void write_work(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct perfetto *perfetto = (struct perfetto *)sink;
    const struct jr_catalogue *catalogue = perfetto->printer.catalogue;
    uint32_t track = (uint32_t)jr_map_get(&perfetto->request_tracks, thread->id);
    if (track == 0) {
        struct jr_short_text spare;
        track = ++perfetto->last_track;
        name_track(perfetto, thread->id, track,
                   jr_sprintf("%s requests",
                              jr_thread_label(&catalogue->threads.items[thread->id], &spare)));
        if (!jr_map_set(&perfetto->request_tracks, thread->id, track))
            jr_fail_memory(perfetto->json.output->error);
    }
    begin_object(perfetto, "X", "work", strdup(jr_name(catalogue, thread->route)));
    write_place(perfetto, thread->id, track, thread->request_since);
    write_duration(perfetto, thread->request_since, time);
    jr_json_count(begin_arguments(perfetto), "request", thread->request);
    end_object(perfetto);
    end_object(perfetto);
}

/* Requests overlap, so each is a pair of asynchronous events, which viewers lay out in lanes. */
static void begin_request_event(struct perfetto *perfetto, const char *phase,
                                const struct jr_request *request, uint64_t time)
{
    begin_object(perfetto, phase, "request",
                 strdup(jr_name(perfetto->printer.catalogue, request->route)));
    write_place(perfetto, request->thread, state_track(request->thread), time);
    jr_json_open(&perfetto->json, "id2", '{');
    jr_json_text_and_free(&perfetto->json, "local", jr_sprintf("0x%" PRIx64, request->id));
    end_object(perfetto);
}

static void write_request(struct jr_sink *sink, const struct jr_request *request)
{
    struct perfetto *perfetto = (struct perfetto *)sink;
    const struct jr_selection *window = perfetto->printer.selection;
    begin_request_event(perfetto, "b", request, JR_MAX(request->start, window->from));
    struct jr_json *json = begin_arguments(perfetto);
    jr_json_count(json, "request", request->id);
    jr_json_text(json, "fate", jr_value_name(JR_FIELD_REQUEST_FATE, request->fate));
    if (!jr_request_is_open(request))
        jr_json_count(json, "status", request->status);
    if ((request->trace_high | request->trace_low) != 0)
        jr_json_text(json, "trace_id", jr_request_trace_id(request).text);
    if (request->target != NULL)
        jr_json_text(json, "values", request->target);
    if (request->has_totals) {
        jr_json_count(json, "queue_ns", request->queue_ns);
        jr_json_count(json, "queries", request->queries);
    }
    end_object(perfetto);
    end_object(perfetto);
    begin_request_event(perfetto, "e", request, JR_MIN(request->end, window->to));
    end_object(perfetto);
}

static void begin_event(struct perfetto *perfetto, const char *phase, const struct jr_event *event)
{
    begin_object(perfetto, phase, jr_event_word(event->kind).text,
                 jr_event_caption(perfetto->printer.catalogue, event));
}

static void write_span(struct perfetto *perfetto, const struct jr_event *span)
{
    uint32_t *track = jr_bands_place(&perfetto->bands, perfetto->printer.catalogue, span);
    if (track == NULL) {
        jr_fail_memory(perfetto->json.output->error);
        return;
    }
    if (*track == 0) {
        *track = ++perfetto->last_track;
        name_track(perfetto, span->thread, *track,
                   jr_band_caption(perfetto->printer.catalogue, span));
    }
    begin_event(perfetto, "X", span);
    write_place(perfetto, span->thread, *track, span->time);
    write_duration(perfetto, span->time, jr_event_end(span));
    if (span->kind == JR_EVENT_TASK)
        jr_json_count(begin_arguments(perfetto), "queue_ns", span->task.queue_ns);
    if (span->kind == JR_EVENT_IO)
        jr_json_count(begin_arguments(perfetto), "bytes", span->io.bytes);
    if (span->kind == JR_EVENT_TASK || span->kind == JR_EVENT_IO)
        end_object(perfetto);
    end_object(perfetto);
}

/*
 * Perfetto has no flow between two moments, only between two slices. So each end gets a slice of
 * no length; a thread's state, which began earlier, would move the arrow.
 */
static void begin_flow_end(struct perfetto *perfetto, const char *phase,
                           const struct jr_event *arrow, uint64_t thread, uint64_t time)
{
    begin_event(perfetto, "X", arrow);
    write_place(perfetto, thread, state_track(thread), time);
    jr_json_count(&perfetto->json, "dur", 0);
    end_object(perfetto);
    begin_event(perfetto, phase, arrow);
    write_place(perfetto, thread, state_track(thread), time);
}

static void write_flow(struct perfetto *perfetto, const struct jr_event *event)
{
    if (event->arrow.from == 0 || event->arrow.to == 0)
        return;
    begin_flow_end(perfetto, "s", event, event->arrow.from, event->time);
    jr_json_count(&perfetto->json, "id", ++perfetto->flows);
    end_object(perfetto);
    begin_flow_end(perfetto, "f", event, event->arrow.to, jr_event_end(event));
    jr_json_count(&perfetto->json, "id", perfetto->flows);
    jr_json_text(&perfetto->json, "bp", "e");
    end_object(perfetto);
}

static void write_event(struct jr_sink *sink, struct jr_live_thread *thread,
                        const struct jr_event *event)
{
    (void)thread;
    struct perfetto *perfetto = (struct perfetto *)sink;
    const enum jr_shape shape = jr_event_shape(event);
    if (shape == JR_SHAPE_SPAN) {
        write_span(perfetto, event);
    } else if (shape == JR_SHAPE_ARROW) {
        write_flow(perfetto, event);
    } else if (shape == JR_SHAPE_INSTANT) {
        begin_event(perfetto, "I", event);
        write_place(perfetto, event->thread, state_track(event->thread), event->time);
        jr_json_text(&perfetto->json, "s", "t");
        end_object(perfetto);
    } else if (shape == JR_SHAPE_VARIABLE && isfinite(jr_event_level(event))) {
        begin_event(perfetto, "C", event);
        write_place(perfetto, event->thread, state_track(event->thread), event->time);
        jr_json_key(begin_arguments(perfetto), "value");
        jr_print(perfetto->json.output, "%.15g", jr_event_level(event));
        end_object(perfetto);
        end_object(perfetto);
    }
}

static void export_trace_events(const struct jr_export_job *job)
{
    const struct jr_catalogue *catalogue = jr_trace_catalogue(job->trace);
    struct perfetto perfetto = {
        .printer = {.sink = {.thread_state_size = sizeof(held_calls),
                             .thread_begin = begin_thread,
                             .thread_end = end_thread,
                             .leave = leave,
                             .state_end = write_state,
                             .activity_end = end_activity,
                             .work_end = write_work,
                             .request_end = write_request,
                             .event = write_event},
                    .output = job->output,
                    .style = JR_TEXT_JSON,
                    .catalogue = catalogue},
        .json = {job->output},
        .last_track = call_track(catalogue->threads.count),
    };
    jr_json_open(&perfetto.json, NULL, '{');
    jr_json_text(&perfetto.json, "displayTimeUnit", "ns");
    jr_json_open(&perfetto.json, "traceEvents", '[');
    /* With one object always first, the prepared text of a call can start with a comma. */
    begin_object(&perfetto, "M", "__metadata", strdup("process_sort_index"));
    jr_json_count(&perfetto.json, "pid", 1);
    jr_json_count(&perfetto.json, "tid", 0);
    jr_json_count(&perfetto.json, "ts", 0);
    jr_json_count(begin_arguments(&perfetto), "sort_index", 0);
    end_object(&perfetto);
    end_object(&perfetto);
    for (size_t id = 1; id < catalogue->jvms.count; id++)
        if (job->selection->jvms[id])
            name_jvm(&perfetto, &catalogue->jvms.items[id]);
    jr_printer_replay(&perfetto.printer, job->trace, job->selection);
    jr_json_new_line(&perfetto.json);
    jr_json_close(&perfetto.json, ']');
    end_object(&perfetto);
    jr_print_text(job->output, "\n");
    jr_map_free(&perfetto.request_tracks);
    jr_bands_free(&perfetto.bands);
    jr_slots_free(&perfetto.first_activities, free);
}

const struct jr_export jr_perfetto_export = {"perfetto", "trace-event JSON",
                                             .write = export_trace_events};
