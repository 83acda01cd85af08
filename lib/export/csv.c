#include "export/export.h"

#include "export/pen.h"
#include "timeline/caption.h"

#define HEADER                                                                              \
    "kind,jvm,thread,thread_id,name,descriptor,start_ns,duration_ns,self_ns,depth,outcome," \
    "receiver,lock\n"

static struct jr_phrase *method_columns(struct jr_pen *pen, uint32_t id)
{
    return jr_pen_signature(pen, "$,$", id);
}

static void write_times(struct jr_pen *pen, uint64_t start, uint64_t end)
{
    jr_pen_number(pen, ",", start);
    jr_pen_number(pen, ",", end - start);
}

static void write_call(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame,
                       uint64_t time, enum jr_exit how)
{
    struct jr_pen *pen = jr_pen_of(sink);
    jr_print_text(pen->output, "call");
    jr_pen_write(pen, thread->mark);
    jr_pen_method(pen, frame->method, method_columns);
    write_times(pen, frame->start, time);
    jr_pen_number(pen, ",", time - frame->start - frame->child_ns);
    jr_pen_number(pen, ",", thread->depth);
    jr_print_text(pen->output, ",");
    jr_print_text(pen->output, jr_exit_word(how));
    if (frame->receiver != 0)
        jr_pen_number(pen, ",", frame->receiver);
    jr_print_text(pen->output, frame->receiver != 0 ? ",\n" : ",,\n");
}

static void write_state(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct jr_pen *pen = jr_pen_of(sink);
    jr_print_text(pen->output, "state");
    jr_pen_write(pen, thread->mark);
    jr_print(pen->output, "%s,", jr_value_name(JR_FIELD_THREAD_STATE, thread->state));
    write_times(pen, thread->state_since, time);
    jr_print_text(pen->output, ",,,,,");
    if (thread->lock != 0)
        jr_pen_spend(pen, jr_lock_label(pen->catalogue, thread->lock));
    jr_print_text(pen->output, "\n");
}

/* The kind column already says what happened, so the name is only what it happened to. */
static char *span_name(const struct jr_catalogue *catalogue, const struct jr_event *span)
{
    struct jr_short_text spare;
    switch (span->kind) {
    case JR_EVENT_MOUNT:
        return strdup(jr_thread_label(&catalogue->threads.items[span->mount.carrier], &spare));
    case JR_EVENT_CLASS_LOAD:
        return strdup(jr_name(catalogue, span->class_load.class_name));
    case JR_EVENT_CLASS_INIT:
        return strdup(jr_name(catalogue, span->class_init.class_name));
    default:
        return jr_event_caption(catalogue, span);
    }
}

static void write_span(struct jr_sink *sink, struct jr_live_thread *thread,
                       const struct jr_event *event)
{
    if (!jr_event_is_span(event) || event->kind == JR_EVENT_ARROW)
        return;
    struct jr_pen *pen = jr_pen_of(sink);
    jr_print_text(pen->output, jr_event_word(event->kind).text);
    jr_pen_event_thread(pen, thread, event);
    if (event->kind == JR_EVENT_COMPILE && event->compile.method != 0) {
        jr_pen_method(pen, (uint32_t)event->compile.method, method_columns);
    } else {
        jr_pen_spend(pen, span_name(pen->catalogue, event));
        jr_print_text(pen->output, ",");
    }
    write_times(pen, event->time, jr_event_end(event));
    jr_print(pen->output, ",,,%s,,\n",
             event->kind == JR_EVENT_CLASS_INIT
                 ? jr_value_name(JR_FIELD_OUTCOME, event->class_init.outcome)
                 : "");
}

bool jr_export_csv(struct jr_trace *trace, struct jr_selection *selection, struct jr_output *output)
{
    struct jr_pen pen = {
        .sink = {.leave = write_call, .state_end = write_state, .event = write_span},
        .output = output,
        .style = jr_csv_style(output),
        .thread_pattern = ",$,$,$,",
    };
    jr_print_text(output, HEADER);
    return jr_pen_replay(&pen, trace, selection);
}
