#include "export/export.h"

#include "export/printer.h"
#include "timeline/caption.h"

#include <inttypes.h>

#define HEADER                                                                              \
    "kind,jvm,thread,thread_id,name,descriptor,start_ns,duration_ns,self_ns,depth,outcome," \
    "receiver,lock,bytes\n"

static struct jr_fragment *method_columns(struct jr_printer *printer, uint32_t id)
{
    return jr_printer_signature(printer, "$,$", id);
}

static void write_times(struct jr_printer *printer, uint64_t start, uint64_t end)
{
    jr_printer_number(printer, ",", start);
    jr_printer_number(printer, ",", end - start);
}

static void write_call(struct jr_sink *sink, struct jr_live_thread *thread, struct jr_frame *frame,
                       uint64_t time, enum jr_exit how)
{
    struct jr_printer *printer = jr_printer_of(sink);
    jr_print_text(printer->output, "call");
    jr_printer_thread(printer, thread);
    jr_printer_method(printer, frame->method, method_columns);
    write_times(printer, frame->start, time);
    jr_printer_number(printer, ",", time - frame->start - frame->child_ns);
    jr_printer_number(printer, ",", thread->depth);
    jr_print_text(printer->output, ",");
    jr_print_text(printer->output, jr_exit_word(how));
    if (frame->receiver != 0)
        jr_printer_number(printer, ",", frame->receiver);
    jr_print_text(printer->output, frame->receiver != 0 ? ",,\n" : ",,,\n");
}

static void write_state(struct jr_sink *sink, struct jr_live_thread *thread, uint64_t time)
{
    struct jr_printer *printer = jr_printer_of(sink);
    jr_print_text(printer->output, "state");
    jr_printer_thread(printer, thread);
    jr_print(printer->output, "%s,", jr_value_name(JR_FIELD_THREAD_STATE, thread->state));
    write_times(printer, thread->state_since, time);
    jr_print_text(printer->output, ",,,,,");
    if (thread->lock != 0)
        jr_printer_text_and_free(printer, jr_lock_label(printer->catalogue, thread->lock));
    jr_print_text(printer->output, ",\n");
}

/* The kind column already says what happened, so the name is only what it happened to. */
static char *span_name(const struct jr_catalogue *catalogue, const struct jr_event *span)
{
    struct jr_short_text spare;
    switch (span->kind) {
    case JR_EVENT_MOUNT:
        return strdup(jr_thread_label(&catalogue->threads.items[span->mount.carrier], &spare));
    case JR_EVENT_TASK:
        return strdup(jr_name(catalogue, span->task.task));
    case JR_EVENT_TRANSACTION:
        return strdup(jr_name(catalogue, span->transaction.route));
    case JR_EVENT_CLASS_LOAD:
        return strdup(jr_name(catalogue, span->class_load.class_name));
    case JR_EVENT_CLASS_INIT:
        return strdup(jr_name(catalogue, span->class_init.class_name));
    default:
        return jr_event_caption(catalogue, span);
    }
}

static void write_io(struct jr_printer *printer, const struct jr_live_thread *thread,
                     const struct jr_event *event)
{
    jr_print(printer->output, "%s_%s", jr_value_name(JR_FIELD_IO_KIND, event->io.kind),
             jr_value_name(JR_FIELD_IO_OPERATION, event->io.operation));
    jr_printer_event_thread(printer, thread, event);
    jr_printer_text_and_free(printer, strdup(jr_name(printer->catalogue, event->io.target)));
    jr_print_text(printer->output, ",");
    write_times(printer, event->time, jr_event_end(event));
    jr_print(printer->output, ",,,%s,,,%" PRIu64 "\n",
             event->io.outcome == JR_OUTCOME_NONE
                 ? jr_exit_word(JR_EXIT_OPEN)
                 : jr_value_name(JR_FIELD_OUTCOME, event->io.outcome),
             event->io.bytes);
}

static void write_span(struct jr_sink *sink, struct jr_live_thread *thread,
                       const struct jr_event *event)
{
    if (!jr_event_is_span(event) || event->kind == JR_EVENT_ARROW)
        return;
    struct jr_printer *printer = jr_printer_of(sink);
    if (event->kind == JR_EVENT_IO) {
        write_io(printer, thread, event);
        return;
    }
    jr_print_text(printer->output, jr_event_word(event->kind).text);
    jr_printer_event_thread(printer, thread, event);
    if (event->kind == JR_EVENT_COMPILE && event->compile.method != 0) {
        jr_printer_method(printer, (uint32_t)event->compile.method, method_columns);
    } else {
        jr_printer_text_and_free(printer, span_name(printer->catalogue, event));
        jr_print_text(printer->output, ",");
    }
    write_times(printer, event->time, jr_event_end(event));
    jr_print(printer->output, ",,,%s,,,\n",
             event->kind == JR_EVENT_CLASS_INIT
                 ? jr_value_name(JR_FIELD_OUTCOME, event->class_init.outcome)
                 : "");
}

static void write_request(struct jr_sink *sink, const struct jr_request *request)
{
    struct jr_printer *printer = jr_printer_of(sink);
    const struct jr_selection *window = printer->selection;
    jr_print_text(printer->output, "request");
    jr_printer_event_thread(printer, NULL, &(struct jr_event){.thread = request->thread});
    jr_printer_text_and_free(printer, strdup(jr_name(printer->catalogue, request->route)));
    jr_print_text(printer->output, ",");
    write_times(printer, JR_MAX(request->start, window->from), JR_MIN(request->end, window->to));
    jr_print(printer->output, ",,,%s,,,\n",
             jr_request_is_open(request) ? jr_exit_word(JR_EXIT_OPEN)
                                         : jr_value_name(JR_FIELD_REQUEST_FATE, request->fate));
}

static void export_spans(const struct jr_export_job *job)
{
    struct jr_output *output = job->output;
    struct jr_printer printer = {
        .sink = {.leave = write_call,
                 .state_end = write_state,
                 .request_end = write_request,
                 .event = write_span},
        .output = output,
        .style = jr_csv_style(output),
        .thread_pattern = ",$,$,$,",
    };
    jr_print_text(output, HEADER);
    jr_printer_replay(&printer, job->trace, job->selection);
}

const struct jr_export jr_csv_export = {"csv", "one row a span", .write = export_spans};
