#include "export/export.h"

#include "base/strings.h"
#include "export/pen.h"
#include "timeline/bands.h"
#include "timeline/caption.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* A JVM is a process. Each thread has two tracks, and the lanes of bands come after them all. */
struct perfetto {
    struct jr_pen pen;
    struct jr_bands bands;
    uint32_t last_track;
    uint64_t flows;
};

struct call {
    uint64_t start, end;
    uint32_t method;
    enum jr_exit how;
};

/*
 * Of two slices with the same start and length, viewers take the first written for the outer.
 * So calls that began with their caller wait here, at their thread's mark, until it is written.
 */
typedef JR_ARRAY(struct call) held_calls;

static uint32_t call_track(uint64_t thread)
{
    return (uint32_t)(2 * thread);
}

static uint32_t state_track(uint64_t thread)
{
    return call_track(thread) + 1;
}

static void write_microseconds(struct jr_pen *pen, const char *lead, uint64_t nanoseconds)
{
    jr_pen_number(pen, lead, nanoseconds / 1000);
    char *out = jr_output_reserve(pen->output, JR_NUMBER_ROOM);
    *out++ = '.';
    pen->output->at = jr_put_triple(out, (uint32_t)(nanoseconds % 1000));
}

/*
 * Chrome adds start and duration as doubles, and drops a slice that then outlasts its parent. So
 * each end has one double, which an even last bit lets every sum reach, and a duration that would
 * miss it is corrected, by far less than a nanosecond.
 */
static void write_duration(struct jr_pen *pen, uint64_t start, uint64_t end)
{
    union {
        double value;
        uint64_t bits;
    } goal = {(double)end / 1000};
    goal.bits &= ~UINT64_C(1);
    const double from = (double)start / 1000;
    if (start == end || from + (double)(end - start) / 1000 == goal.value)
        write_microseconds(pen, ",\"dur\":", end - start);
    else
        jr_print(pen->output, ",\"dur\":%.17g", goal.value - from);
}

/* Opens an object, up to its name. Takes the name. */
static void begin_object(struct jr_pen *pen, const char *phase, const char *category, char *name)
{
    jr_print(pen->output, ",\n{\"ph\":\"%s\",\"cat\":\"%s\",\"name\":\"", phase, category);
    jr_pen_spend(pen, name);
    jr_print_text(pen->output, "\"");
}

static void write_place(struct jr_pen *pen, uint64_t thread, uint32_t track, uint64_t time)
{
    jr_pen_number(pen, ",\"pid\":", pen->catalogue->threads.items[thread].jvm);
    jr_pen_number(pen, ",\"tid\":", track);
    write_microseconds(pen, ",\"ts\":", time);
}

/* Closes an object with one argument. Takes the text. */
static void end_with_text(struct jr_pen *pen, const char *key, char *text)
{
    jr_print(pen->output, ",\"args\":{\"%s\":\"", key);
    jr_pen_spend(pen, text);
    jr_print_text(pen->output, "\"}}");
}

static void name_track(struct jr_pen *pen, uint32_t thread, uint32_t track, char *name)
{
    begin_object(pen, "M", "__metadata", strdup("thread_name"));
    write_place(pen, thread, track, 0);
    end_with_text(pen, "name", name);
}

static void name_jvm(struct jr_pen *pen, const struct jr_jvm *jvm)
{
    const char *shortfall = jr_jvm_shortfall(jvm);
    begin_object(pen, "M", "__metadata", strdup("process_name"));
    write_place(pen, jvm->system_thread, 0, 0);
    end_with_text(pen, "name",
                  shortfall == NULL ? strdup(jvm->label)
                                    : jr_sprintf("%s (incomplete: %s)", jvm->label, shortfall));
    name_track(pen, jvm->system_thread, state_track(jvm->system_thread), strdup("JVM events"));
}

static void begin_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)time;
    struct jr_pen *pen = jr_pen_of(sink);
    const struct jr_thread *entry = &pen->catalogue->threads.items[thread->id];
    struct jr_short_text spare;
    const char *name = jr_thread_label(entry, &spare);
    if (entry->calls > 0)
        name_track(pen, thread->id, call_track(thread->id), strdup(name));
    name_track(pen, thread->id, state_track(thread->id), jr_sprintf("%s state", name));
}

static void end_thread(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    (void)time;
    held_calls *held = thread->mark;
    if (held != NULL)
        free(held->items);
    free(held);
    jr_bands_retire(&((struct perfetto *)sink)->bands, thread->id);
}

static struct jr_phrase *call_opening(struct jr_pen *pen, uint32_t method)
{
    char *caption = jr_method_caption(pen->catalogue, method);
    struct jr_phrase *phrase = jr_pen_phrase(
        pen, ",\n{\"ph\":\"X\",\"cat\":\"call\",\"name\":\"$\"", (const char *const[]){caption}, 1);
    free(caption);
    return phrase;
}

static void write_call(struct jr_pen *pen, uint32_t thread, const struct call *call)
{
    jr_pen_method(pen, call->method, call_opening);
    write_place(pen, thread, call_track(thread), call->start);
    write_duration(pen, call->start, call->end);
    if (call->how == JR_EXIT_RETURN)
        jr_print_text(pen->output, "}");
    else
        end_with_text(pen, "exit", strdup(jr_exit_word(call->how)));
}

static bool hold(struct jr_live_thread *thread, const struct call *call)
{
    if (thread->mark == NULL)
        thread->mark = calloc(1, sizeof(held_calls));
    held_calls *held = thread->mark;
    return held != NULL && JR_PUSH(*held, *call);
}

static void leave(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame,
                  uint64_t time, enum jr_exit how)
{
    struct jr_pen *pen = jr_pen_of(sink);
    const struct call call = {frame->start, time, frame->method, how};
    if (thread->depth > 1 && frame[-1].start == call.start) {
        if (!hold(thread, &call))
            jr_fail_memory(pen->output->error);
        return;
    }
    write_call(pen, thread->id, &call);
    held_calls *held = thread->mark;
    while (held != NULL && held->count > 0 && held->items[held->count - 1].start == call.start)
        write_call(pen, thread->id, &held->items[--held->count]);
}

static void write_state(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct jr_pen *pen = jr_pen_of(sink);
    begin_object(pen, "X", "state", strdup(jr_value_name(JR_FIELD_THREAD_STATE, thread->state)));
    write_place(pen, thread->id, state_track(thread->id), thread->state_since);
    write_duration(pen, thread->state_since, time);
    if (thread->lock != 0)
        end_with_text(pen, "lock", jr_lock_label(pen->catalogue, thread->lock));
    else
        jr_print_text(pen->output, "}");
}

static void begin_event(struct jr_pen *pen, const char *phase, const struct jr_event *event)
{
    begin_object(pen, phase, jr_event_word(event->kind).text,
                 jr_event_caption(pen->catalogue, event));
}

static void write_span(struct perfetto *perfetto, const struct jr_event *span)
{
    struct jr_pen *pen = &perfetto->pen;
    uint32_t *track = jr_bands_place(&perfetto->bands, pen->catalogue, span);
    if (track == NULL) {
        jr_fail_memory(pen->output->error);
        return;
    }
    if (*track == 0) {
        *track = ++perfetto->last_track;
        name_track(pen, span->thread, *track, jr_band_caption(pen->catalogue, span));
    }
    begin_event(pen, "X", span);
    write_place(pen, span->thread, *track, span->time);
    write_duration(pen, span->time, jr_event_end(span));
    jr_print_text(pen->output, "}");
}

/* A flow needs a slice at each end, and a thread always has a state. */
static void write_flow(struct perfetto *perfetto, const struct jr_event *event)
{
    struct jr_pen *pen = &perfetto->pen;
    if (event->arrow.from == 0 || event->arrow.to == 0)
        return;
    begin_event(pen, "s", event);
    write_place(pen, event->arrow.from, state_track(event->arrow.from), event->time);
    jr_print(pen->output, ",\"id\":%" PRIu64 "}", ++perfetto->flows);
    begin_event(pen, "f", event);
    write_place(pen, event->arrow.to, state_track(event->arrow.to), jr_event_end(event));
    jr_print(pen->output, ",\"id\":%" PRIu64 ",\"bp\":\"e\"}", perfetto->flows);
}

static void write_event(struct jr_sink *sink, struct jr_live_thread *thread,
                        const struct jr_event *event)
{
    (void)thread;
    struct jr_pen *pen = jr_pen_of(sink);
    const enum jr_shape shape = jr_event_shape(event);
    if (shape == JR_SHAPE_SPAN) {
        write_span((struct perfetto *)sink, event);
    } else if (shape == JR_SHAPE_ARROW) {
        write_flow((struct perfetto *)sink, event);
    } else if (shape == JR_SHAPE_INSTANT) {
        begin_event(pen, "I", event);
        write_place(pen, event->thread, state_track(event->thread), event->time);
        jr_print_text(pen->output, ",\"s\":\"t\"}");
    } else if (shape == JR_SHAPE_VARIABLE && isfinite(jr_event_level(event))) {
        begin_event(pen, "C", event);
        write_place(pen, event->thread, state_track(event->thread), event->time);
        jr_print(pen->output, ",\"args\":{\"value\":%.15g}}", jr_event_level(event));
    }
}

bool jr_export_perfetto(struct jr_trace *trace, struct jr_selection *selection,
                        struct jr_output *output)
{
    const struct jr_catalogue *catalogue = jr_trace_catalogue(trace);
    struct perfetto perfetto = {
        .pen = {.sink = {.thread_begin = begin_thread,
                         .thread_end = end_thread,
                         .leave = leave,
                         .state_end = write_state,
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
            name_jvm(&perfetto.pen, &catalogue->jvms.items[id]);
    const bool done = jr_pen_replay(&perfetto.pen, trace, selection);
    jr_print_text(output, "\n]}\n");
    jr_bands_free(&perfetto.bands);
    return done;
}
