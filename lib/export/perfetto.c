#include "export/export.h"

#include "base/slots.h"
#include "base/strings.h"
#include "export/printer.h"
#include "timeline/bands.h"
#include "timeline/caption.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* A JVM is a process. Each thread has two tracks, and the lanes of bands come after them all. */
struct perfetto {
    struct jr_printer printer;
    struct jr_bands bands;
    uint32_t last_track;
    uint64_t flows;
    jr_slots first_activities; /* by thread: one that began with its state, and waits for it */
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

static void write_microseconds(struct jr_printer *printer, const char *lead, uint64_t nanoseconds)
{
    jr_printer_number(printer, lead, nanoseconds / 1000);
    char *out = jr_output_reserve(printer->output, JR_NUMBER_ROOM);
    *out++ = '.';
    printer->output->at = jr_put_triple(out, (uint32_t)(nanoseconds % 1000));
}

/*
 * Chrome adds start and duration as doubles, and drops a slice that then outlasts its parent. So
 * all slices that end at one time must add up to one double. A duration that would miss it is
 * corrected, by far less than a nanosecond. That double's last bit is even, so every sum can hit
 * it.
 */
static void write_duration(struct jr_printer *printer, uint64_t start, uint64_t end)
{
    union {
        double value;
        uint64_t bits;
    } goal = {(double)end / 1000};
    goal.bits &= ~UINT64_C(1);
    const double from = (double)start / 1000;
    if (start == end || from + (double)(end - start) / 1000 == goal.value)
        write_microseconds(printer, ",\"dur\":", end - start);
    else
        jr_print(printer->output, ",\"dur\":%.17g", goal.value - from);
}

/* Opens an object, up to its name. Frees the name. */
static void begin_object(struct jr_printer *printer, const char *phase, const char *category,
                         char *name)
{
    jr_print(printer->output, ",\n{\"ph\":\"%s\",\"cat\":\"%s\",\"name\":\"", phase, category);
    jr_printer_text_and_free(printer, name);
    jr_print_text(printer->output, "\"");
}

static void write_place(struct jr_printer *printer, uint64_t thread, uint32_t track, uint64_t time)
{
    jr_printer_number(printer, ",\"pid\":", printer->catalogue->threads.items[thread].jvm);
    jr_printer_number(printer, ",\"tid\":", track);
    write_microseconds(printer, ",\"ts\":", time);
}

/* Closes an object with one argument. Frees the text. */
static void end_with_text(struct jr_printer *printer, const char *key, char *text)
{
    jr_print(printer->output, ",\"args\":{\"%s\":\"", key);
    jr_printer_text_and_free(printer, text);
    jr_print_text(printer->output, "\"}}");
}

static void name_track(struct jr_printer *printer, uint32_t thread, uint32_t track, char *name)
{
    begin_object(printer, "M", "__metadata", strdup("thread_name"));
    write_place(printer, thread, track, 0);
    end_with_text(printer, "name", name);
}

static void name_jvm(struct jr_printer *printer, const struct jr_jvm *jvm)
{
    const char *shortfall = jr_jvm_shortfall(jvm);
    begin_object(printer, "M", "__metadata", strdup("process_name"));
    write_place(printer, jvm->system_thread, 0, 0);
    end_with_text(printer, "name",
                  shortfall == NULL ? strdup(jvm->label)
                                    : jr_sprintf("%s (incomplete: %s)", jvm->label, shortfall));
    name_track(printer, jvm->system_thread, state_track(jvm->system_thread), strdup("JVM events"));
}

static void begin_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)time;
    struct jr_printer *printer = jr_printer_of(sink);
    const struct jr_thread *entry = &printer->catalogue->threads.items[thread->id];
    struct jr_short_text spare;
    const char *name = jr_thread_label(entry, &spare);
    if (entry->calls > 0)
        name_track(printer, thread->id, call_track(thread->id), strdup(name));
    name_track(printer, thread->id, state_track(thread->id), jr_sprintf("%s state", name));
}

static void end_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)time;
    free(((held_calls *)jr_thread_state_of(sink, thread))->items);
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

static void write_call(struct jr_printer *printer, uint32_t thread, const struct call *call)
{
    jr_printer_method(printer, call->method, call_opening);
    write_place(printer, thread, call_track(thread), call->start);
    write_duration(printer, call->start, call->end);
    if (call->values != NULL) {
        jr_print_text(printer->output, ",\"args\":{\"values\":\"");
        jr_printer_text_and_free(printer, call->values);
        if (call->how != JR_EXIT_RETURN)
            jr_print(printer->output, "\",\"exit\":\"%s", jr_exit_word(call->how));
        jr_print_text(printer->output, "\"}}");
    } else if (call->how == JR_EXIT_RETURN) {
        jr_print_text(printer->output, "}");
    } else {
        end_with_text(printer, "exit", strdup(jr_exit_word(call->how)));
    }
}

static void leave(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame,
                  uint64_t time, enum jr_exit how)
{
    struct jr_printer *printer = jr_printer_of(sink);
    held_calls *held = jr_thread_state_of(sink, thread);
    struct call call = {frame->start, time, frame->method, how, NULL};
    if (jr_call_has_values(&thread->values, thread->depth)) {
        call.values = jr_call_values_text(printer->catalogue, &thread->values, thread->depth);
        if (call.values == NULL)
            jr_fail_memory(printer->output->error);
    }
    if (thread->depth > 1 && frame[-1].start == call.start) {
        if (!JR_PUSH(*held, call)) {
            free(call.values);
            jr_fail_memory(printer->output->error);
        }
        return;
    }
    write_call(printer, thread->id, &call);
    while (held->count > 0 && held->items[held->count - 1].start == call.start)
        write_call(printer, thread->id, &held->items[--held->count]);
}

static void write_activity(struct jr_printer *printer, uint32_t thread,
                           const struct activity *slice)
{
    begin_object(printer, "X", "activity", strdup(jr_activity_caption(slice->activity)));
    write_place(printer, thread, state_track(thread), slice->start);
    write_duration(printer, slice->start, slice->end);
    if (slice->target != 0)
        end_with_text(printer, "target", strdup(jr_name(printer->catalogue, slice->target)));
    else
        jr_print_text(printer->output, "}");
}

/* Under any other state than Running, only a wait for a CPU adds anything. */
static void end_activity(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct perfetto *perfetto = (struct perfetto *)sink;
    if (jr_activity_caption(thread->activity) == NULL ||
        (thread->state != JR_RUNNING && thread->activity != JR_ACTIVITY_READY))
        return;
    const struct activity slice = {thread->activity_since, time, thread->activity,
                                   thread->io_target};
    if (slice.start != thread->state_since) {
        write_activity(&perfetto->printer, thread->id, &slice);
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
    struct jr_printer *printer = jr_printer_of(sink);
    begin_object(printer, "X", "state",
                 strdup(jr_value_name(JR_FIELD_THREAD_STATE, thread->state)));
    write_place(printer, thread->id, state_track(thread->id), thread->state_since);
    write_duration(printer, thread->state_since, time);
    if (thread->lock != 0)
        end_with_text(printer, "lock", jr_lock_label(printer->catalogue, thread->lock));
    else
        jr_print_text(printer->output, "}");
    jr_slots *first_activities = &((struct perfetto *)sink)->first_activities;
    if (jr_slot_find(first_activities, thread->id) != NULL)
        write_activity(printer, thread->id, first_activities->items[thread->id]);
    jr_slot_drop(first_activities, thread->id, free);
}

static void begin_event(struct jr_printer *printer, const char *phase, const struct jr_event *event)
{
    begin_object(printer, phase, jr_event_word(event->kind).text,
                 jr_event_caption(printer->catalogue, event));
}

static void write_span(struct perfetto *perfetto, const struct jr_event *span)
{
    struct jr_printer *printer = &perfetto->printer;
    uint32_t *track = jr_bands_place(&perfetto->bands, printer->catalogue, span);
    if (track == NULL) {
        jr_fail_memory(printer->output->error);
        return;
    }
    if (*track == 0) {
        *track = ++perfetto->last_track;
        name_track(printer, span->thread, *track, jr_band_caption(printer->catalogue, span));
    }
    begin_event(printer, "X", span);
    write_place(printer, span->thread, *track, span->time);
    write_duration(printer, span->time, jr_event_end(span));
    if (span->kind == JR_EVENT_TASK)
        jr_print(printer->output, ",\"args\":{\"queue_ns\":%" PRIu64 "}", span->task.queue_ns);
    if (span->kind == JR_EVENT_IO)
        jr_print(printer->output, ",\"args\":{\"bytes\":%" PRIu64 "}", span->io.bytes);
    jr_print_text(printer->output, "}");
}

/*
 * Perfetto has no flow between two moments, only between two slices. So each end gets a slice of
 * no length; a thread's state, which began earlier, would move the arrow.
 */
static void begin_flow_end(struct jr_printer *printer, const char *phase,
                           const struct jr_event *arrow, uint64_t thread, uint64_t time)
{
    begin_event(printer, "X", arrow);
    write_place(printer, thread, state_track(thread), time);
    jr_print_text(printer->output, ",\"dur\":0}");
    begin_event(printer, phase, arrow);
    write_place(printer, thread, state_track(thread), time);
}

static void write_flow(struct perfetto *perfetto, const struct jr_event *event)
{
    struct jr_printer *printer = &perfetto->printer;
    if (event->arrow.from == 0 || event->arrow.to == 0)
        return;
    begin_flow_end(printer, "s", event, event->arrow.from, event->time);
    jr_print(printer->output, ",\"id\":%" PRIu64 "}", ++perfetto->flows);
    begin_flow_end(printer, "f", event, event->arrow.to, jr_event_end(event));
    jr_print(printer->output, ",\"id\":%" PRIu64 ",\"bp\":\"e\"}", perfetto->flows);
}

static void write_event(struct jr_sink *sink, struct jr_live_thread *thread,
                        const struct jr_event *event)
{
    (void)thread;
    struct jr_printer *printer = jr_printer_of(sink);
    const enum jr_shape shape = jr_event_shape(event);
    if (shape == JR_SHAPE_SPAN || event->kind == JR_EVENT_IO || event->kind == JR_EVENT_TASK) {
        write_span((struct perfetto *)sink, event);
    } else if (shape == JR_SHAPE_ARROW) {
        write_flow((struct perfetto *)sink, event);
    } else if (shape == JR_SHAPE_INSTANT) {
        begin_event(printer, "I", event);
        write_place(printer, event->thread, state_track(event->thread), event->time);
        jr_print_text(printer->output, ",\"s\":\"t\"}");
    } else if (shape == JR_SHAPE_VARIABLE && isfinite(jr_event_level(event))) {
        begin_event(printer, "C", event);
        write_place(printer, event->thread, state_track(event->thread), event->time);
        jr_print(printer->output, ",\"args\":{\"value\":%.15g}}", jr_event_level(event));
    }
}

bool jr_export_perfetto(struct jr_trace *trace, struct jr_selection *selection,
                        struct jr_output *output)
{
    const struct jr_catalogue *catalogue = jr_trace_catalogue(trace);
    struct perfetto perfetto = {
        .printer = {.sink = {.thread_state_size = sizeof(held_calls),
                             .thread_begin = begin_thread,
                             .thread_end = end_thread,
                             .leave = leave,
                             .state_end = write_state,
                             .activity_end = end_activity,
                             .event = write_event},
                    .output = output,
                    .style = JR_TEXT_JSON,
                    .catalogue = catalogue},
        .last_track = call_track(catalogue->threads.count),
    };
    /* With one object always first, each of the others starts with a comma. */
    jr_print_text(output, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
                          "{\"ph\":\"M\",\"cat\":\"__metadata\",\"name\":\"process_sort_index\","
                          "\"pid\":1,\"tid\":0,\"ts\":0,\"args\":{\"sort_index\":0}}");
    for (size_t id = 1; id < catalogue->jvms.count; id++)
        if (selection->jvms[id])
            name_jvm(&perfetto.printer, &catalogue->jvms.items[id]);
    const bool done = jr_printer_replay(&perfetto.printer, trace, selection);
    jr_print_text(output, "\n]}\n");
    jr_bands_free(&perfetto.bands);
    jr_slots_free(&perfetto.first_activities, free);
    return done;
}
